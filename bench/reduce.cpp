// The sum of n floats, from the textbook's first kernel to one that runs at the memory's speed.
#include <numeric>

#include "bench/shared/word_sums.h"
#include "kernels/reduce.cl.h"
#include "support/measure/catalogue.h"

namespace clgauge {
namespace {

constexpr uint64_t kAtomicShare = 32;

struct ReduceRung {
  std::string name;
  uint64_t share = 1;  // Elements for each work-item.
  bool one_round = false;
};

// Whole numbers that nearly cancel in each period, so that every partial sum, in any order that a
// kernel takes, stays far below 2^24 and is exact.
std::vector<float> BalancedPeriod(Session& session) {
  std::vector<float> period = session.RandomNonZero(kLongPeriod, 63);
  float excess = std::accumulate(period.begin(), period.end(), 0.0F) - 101;
  for (float& value : period) {
    const float nudge = excess > 0 ? 1 : -1;
    if (excess == 0 || value == nudge) continue;
    value -= nudge;
    excess -= nudge;
  }
  return period;
}

class Reduce : public DeviceFixture {
 public:
  Reduce(Session& session, const ReduceRung& rung, uint64_t n)
      : DeviceFixture(session), rung_(rung), n_(n) {
    const uint64_t bytes = n * sizeof(float);
    session.memory().Require({.device = bytes, .host = bytes, .largest_buffer = bytes});
    std::vector<float> period = BalancedPeriod(session);
    const uint64_t whole_periods = n / period.size();
    const auto total = [&] {
      return static_cast<float>(whole_periods) *
                 std::accumulate(period.begin(), period.end(), 0.0F) +
             std::accumulate(period.begin(), period.begin() + n % period.size(), 0.0F);
    };
    if (total() == 0) period.front() *= 2;  // An atomic sum starts at 0.
    in_ = MakeInput(session, period, n);
    sum_ =
        MakeOutput(session, sizeof(float), Repeats<float>({total()}), rung.one_round ? 0 : kPoison);
  }

  Workload Prepare(const Trial& trial) override {
    ProgramSpec program{kernels::reduce, {{"ATOMIC_SHARE", kAtomicShare}}};
    uint64_t share = rung_.share;
    size_t wanted = 256;
    if (rung_.name == "tuned") {
      const unsigned width = device().IsCpu() ? 16 : 4;
      const unsigned unroll = trial.variant.Number("unroll");
      const unsigned rounds = device().IsCpu() ? 1024 : 4;
      program.defines = {{"WIDTH", width}, {"UNROLL", unroll}, {"ROUNDS", rounds}};

      share = width * unroll * rounds;
      if (device().IsCpu()) wanted = 1;
    }
    const auto kernel = [&] { return session().Kernel(program, rung_.name.c_str()); };
    const size_t group_size = session().GroupSize(kernel(), wanted);
    if (group_size * share == 1) session().RequireGroupSize(kernel(), 2);

    Launch launch{.output = sum_, .inputs = {in_}};
    Buffer from = in_.device;
    for (uint64_t count = n_; from.handle() != sum_->buffer().handle();) {
      const uint64_t groups = DivideUp(count, group_size * share);
      const bool last = rung_.one_round || groups == 1;
      if (!last) launch.scratch.push_back(MakeScratch(session(), groups * sizeof(float)));
      const Buffer to = (last ? sum_ : launch.scratch.back())->buffer();
      launch.passes.emplace_back(kernel(), groups, group_size, to, from, KernelCount(count),
                                 cl::Local(group_size * sizeof(float)));
      from = to;
      count = groups;
    }
    Workload workload = KernelWorkload(session(), {Unit::kByte, n_ * sizeof(float)}, launch);
    workload.sample_counters = [rounds = static_cast<double>(launch.passes.size())] {
      return Counters{{"rounds", rounds}};
    };
    return workload;
  }

 private:
  ReduceRung rung_;
  uint64_t n_;
  Input in_;
  OutputPtr sum_;
};

const Family kReduce([](Catalogue& catalogue) {
  const std::vector<ReduceRung> rungs = {
      {"interleaved"},  {"interleaved_nondivergent"},   {"sequential"},
      {"first_add", 2}, {"atomic", kAtomicShare, true}, {"tuned", 0, true}};
  const Settings& settings = catalogue.settings();
  for (const uint64_t n : settings.Sizes({1 << 18, 1 << 19, 1 << 20, 1 << 21, 1 << 22, 1 << 23,
                                          1 << 24, 1 << 25, 1 << 26, 1 << 28})) {
    for (const ReduceRung& rung : rungs) {
      const bool tuned = rung.name == "tuned";
      Case& entry =
          catalogue.Add<Reduce>(fmt::format("reduce/{}/n:{}", rung.name, n), rung, n)
              .Reporting({"rounds"})
              .SizeAtMost(uint64_t{1} << 31)
              .InOverview((n == 1 << 26 || settings.size) && (tuned || rung.name == "sequential"));
      if (!tuned) continue;
      entry.TunedOver(
          {{.name = "unroll", .on_gpu = {"4", "2", "1", "8"}, .on_cpu = {"4", "2"}, .most = 16}});
    }
  }
});

}  // namespace
}  // namespace clgauge
