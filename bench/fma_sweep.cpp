// How many independent float accumulators it takes to fill the device's pipelines.
#include "bench/shared/chains.h"
#include "support/measure/catalogue.h"
#include "support/measure/theoretical.h"

namespace clgauge {
namespace {

class FmaSweep : public DeviceFixture {
 public:
  FmaSweep(Session& session, unsigned accumulators)
      : DeviceFixture(session),
        chains_{.count = accumulators,
                .options = "-cl-fast-relaxed-math -cl-mad-enable -cl-no-signed-zeros",
                .theoretical_rate = TheoreticalRate(device(), "float")} {}

  Workload Prepare(const Trial& trial) override {
    return ChainsWorkload(session(), chains_, trial.scale);
  }

 private:
  Chains chains_;
};

const Family kFmaSweep([](Catalogue& catalogue) {
  std::vector<uint64_t> counts = {1, 2, 4, 8, 16, 32, 64, 128};
  if (const auto& given = catalogue.settings().accum) counts = {*given};
  for (const uint64_t count : counts) {
    catalogue.Add<FmaSweep>(fmt::format("fma_sweep/accum:{}", count), static_cast<unsigned>(count))
        .InOverview(count == 1 || count == 4 || count == 16);
  }
});

}  // namespace
}  // namespace clgauge
