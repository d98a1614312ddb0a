// What it costs when neighbouring work-items take different branches.
#include "bench/shared/growth.h"
#include "kernels/branch.cl.h"
#include "support/measure/device_benchmark.h"

namespace clgauge {
namespace {

constexpr uint32_t kWayBits = 5;
constexpr uint32_t kPairsInWay = 251 * 3 * kWayBits;  // Pairs of multiply-adds in each branch.

// Must match TRIP in kernels/branch.cl.
cl_uint PairsInTrip(const Device& device) { return (device.IsCpu() ? 1 : 3) * kWayBits; }

uint32_t AlongWay(uint32_t way, uint32_t x, uint32_t y) {
  for (uint32_t pair = 0; pair < kPairsInWay; ++pair) {
    const bool x_first = (way >> pair % kWayBits & 1) != 0;
    if (x_first) x = x * y + 8 * way + 2;
    y = y * x + 8 * way + 4;
    if (!x_first) x = x * y + 8 * way + 2;
  }
  return x + y;
}

class Branch : public DeviceBenchmark {
 protected:
  Branch() { InOverview("/ways:(1|32)$"); }
};

BENCHMARK_DEFINE_F(Branch, Ways)(benchmark::State& state) {
  const cl_uint ways = KernelCount(state.range(0));
  const cl_uint trips = kPairsInWay / PairsInTrip(device());
  const auto kernel = [] { return session().Kernel({kernels::branch}, "diverge"); };
  session().RequireGroupSize(kernel(), ways);
  const size_t group_size = session().GroupSize(kernel(), device().IsCpu() ? 32 : 256);
  std::vector<uint32_t> starts = session().Random<uint32_t>(2 * group_size, 0, UINT32_MAX);
  for (uint32_t& start : starts) start |= 1;
  std::vector<uint32_t> ends(group_size);
  for (uint32_t item = 0; item < group_size; ++item) {
    ends[item] = AlongWay(item % ways, starts[2 * item], starts[2 * item + 1]);
  }

  Measure(state, [&](const Trial& trial) {
    const GroupCount grown = GroupsFor(device(), trial.scale, group_size);
    const uint64_t items = grown.groups * group_size;
    const OutputPtr out = MakeOutput(session(), items * sizeof(uint32_t), Repeats(ends));
    return KernelWorkload(session(), {Unit::kIop, Product({items, kPairsInWay, 4}), kBillion},
                          {.passes = {Pass(kernel(), grown.groups, group_size, out->buffer(),
                                           Upload(session(), starts), trips, ways)},
                           .output = out,
                           .can_grow = grown.can_grow});
  });
}
BENCHMARK_REGISTER_F(Branch, Ways)
    ->Name("branch")
    ->ArgName("ways")
    ->RangeMultiplier(2)
    ->Range(1, 1 << kWayBits)
    ->UseManualTime();

}  // namespace
}  // namespace clgauge
