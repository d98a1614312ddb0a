#include "support/measure/cpu_load.h"

#include <algorithm>

#include "support/system/cpu_usage.h"
#include "support/system/parallel.h"

namespace clgauge {
namespace {

constexpr size_t kGroupsOnCore = 16;  // So that cores of unequal speed still finish together.
constexpr cl_uint kFewestTrips = 16;
// One busy process beside two of our threads leaves them 75% of the time. An idle machine gives
// over 90%; the rest is lost while the threads wake up.
constexpr double kLeastShareOfCores = 0.8;
// The limit on a test's time / the best time. A shared core doubles the time, while a clock that
// drops under load stays within the limit.
constexpr double kSlowestPace = 1.5;

}  // namespace

CpuLoadTest::CpuLoadTest(Context& context, const cl::Program& harness, const ClockAudit& audit,
                         double nanoseconds)
    : audit_(audit),
      queue_(context.queue()),
      kernel_(harness, "saturate"),
      out_(context.handle(), CL_MEM_WRITE_ONLY, sizeof(cl_float16)),
      cores_(std::min<size_t>(context.device().compute_units, UsableProcessors())) {
  kernel_.setArg(0, out_);
  kernel_.setArg(2, cl_float{0.5});
  for (cl_uint trips = kFewestTrips;;) {
    kernel_.setArg(1, trips);
    best_ns_ = std::min(TimeOnce(), TimeOnce());  // The first launch may include compiling.
    const double growth = std::min(nanoseconds / best_ns_, 8.0);
    if (growth < 1.2 || trips == kMostLoopTrips) return;
    trips = std::min(static_cast<cl_uint>(trips * growth), kMostLoopTrips);
  }
}

double CpuLoadTest::TimeOnce() {
  const auto launch = [&] {
    Events events(1);
    queue_.enqueueNDRangeKernel(kernel_, cl::NullRange, cores_ * kGroupsOnCore, 1, nullptr,
                                events.data());
    return events;
  };
  return audit_.HostBusyNs(TimeLaunch(launch, Clock::kHost));
}

bool CpuLoadTest::RunsUndisturbed() {
  const CpuUsage before = CpuUsageSoFar();
  const double time_ns = TimeOnce();
  const CpuUsage after = CpuUsageSoFar();
  best_ns_ = std::min(best_ns_, time_ns);
  const double share =
      1e9 * (after.seconds - before.seconds) / time_ns / static_cast<double>(cores_);
  // Without a preemption, a low share only means that the driver has fewer threads than cores.
  const bool was_starved = share < kLeastShareOfCores && after.preemptions > before.preemptions;
  return !was_starved && time_ns < kSlowestPace * best_ns_;
}

}  // namespace clgauge
