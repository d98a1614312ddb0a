// The rate of 32-bit atomic additions.
#include "bench/shared/growth.h"
#include "kernels/atomics.cl.h"
#include "support/measure/catalogue.h"

namespace clgauge {
namespace {

constexpr cl_uint kSeparateCounters = 1 << 18;

class Atomics : public DeviceFixture {
 public:
  Atomics(Session& session, bool in_local, cl_uint counters)
      : DeviceFixture(session), in_local_(in_local), counters_(counters) {}

  Workload Prepare(const Trial& trial) override {
    const cl::Kernel kernel =
        session().Kernel({kernels::atomics}, in_local_ ? "add_local" : "add_global");
    const size_t group_size = session().GroupSize(kernel, device().IsCpu() ? 64 : 256);
    const Waves waves = WavesOf(device(), trial.scale, group_size);
    const uint64_t items = waves.groups * group_size;
    const cl_uint trips = in_local_ ? 1021 : counters_ > 1 ? 251 : 31;
    const cl_uint seed = session().Random<cl_uint>(1, 0, UINT32_MAX).front();

    const Verifier totals = RepeatsOf([=, counters = counters_] {
      std::vector<uint32_t> expected(counters);
      for (uint32_t item = 0; item < items; ++item)
        expected[item % counters] += trips * ((item * seed) | 1);
      return expected;
    });
    const OutputPtr out = MakeOutput(session(), counters_ * sizeof(uint32_t), totals, 0);
    const auto pass = [&](const auto&... last) {
      return Pass(kernel, waves.groups, group_size, out->buffer(), seed, trips, counters_ - 1,
                  last...);
    };
    return KernelWorkload(
        session(), {Unit::kIop, Product({items, trips}), kBillion},
        {.passes = {in_local_ ? pass(cl::Local(group_size * sizeof(uint32_t))) : pass()},
         .output = out,
         .can_grow = waves.can_grow});
  }

 private:
  bool in_local_;
  cl_uint counters_;
};

const Family kAtomicBandwidth([](Catalogue& catalogue) {
  catalogue.Add<Atomics>("bandwidth/atomic/global", false, kSeparateCounters);
  catalogue.Add<Atomics>("bandwidth/atomic/local", true, kSeparateCounters);
  catalogue.Add<Atomics>("bandwidth/atomic/contended", false, 1U);
});

}  // namespace
}  // namespace clgauge
