// Whether the work of two queues runs at the same time, or takes turns.
#include <algorithm>
#include <functional>
#include <memory>

#include "bench/queue/busy_kernel.h"
#include "support/measure/device_benchmark.h"

namespace clgauge {
namespace {

constexpr uint64_t kOverlappedBytes = 32 * kMiB;
// The kernel is made a little shorter than the copy. With full overlap, a small error in its length
// then does not change the total time.
constexpr double kKernelShareOfCopy = 0.9;
constexpr double kSmallKernelNs = 2e6;

// A sample starts `kernel` first, because the call that starts `other` may block the host. Each is
// also timed alone just before the sample, so that a drift in the device's speed changes all three
// times alike.
Workload Overlapping(Session& session, const Work& work, const Workload& kernel,
                     const Workload& other, const char* other_counter) {
  const auto counters = std::make_shared<Counters>();
  const auto time_each_alone = [&session, kernel, other, other_counter, counters] {
    (*counters)["kernel_ns"] = TimeAlone(session, kernel);
    (*counters)[other_counter] = TimeAlone(session, other);
    if (other.reset) other.reset();
  };
  const std::function<Events()> start_both = [kernel, other] {
    const cl::Event first = kernel.launch().back();
    return Events{first, other.launch().back()};
  };
  const auto time_together = [&session, start_both, other_counter, counters] {
    const double together_ns = session.audit().HostBusyNs(TimeLaunch(start_both, Clock::kHost));
    const auto [shorter, longer] =
        std::minmax(counters->at("kernel_ns"), counters->at(other_counter));
    (*counters)["overlap"] = std::clamp((shorter + longer - together_ns) / shorter, 0.0, 1.0);
    return Events();
  };
  return {.work = work,
          .reset = time_each_alone,
          .launch = time_together,
          .check =
              [kernel, other](Check kind) {
                kernel.check(kind);
                other.check(kind);
              },
          .clock = Clock::kHost,
          .sample_counters = [counters] { return *counters; }};
}

class QueueOverlap : public DeviceBenchmark {
 protected:
  QueueOverlap() {
    Reporting({"overlap", "kernel_ns", "copy_ns", "second_kernel_ns"});
    InOverview("/copy_and_kernel$");
  }

  // The kernel leaves no compute unit free, so only a separate engine can hide the copy.
  void MeasureBesideKernel(benchmark::State& state, Route& route, Events (Route::*start)()) {
    const Workload copy = route.Timing(std::bind_front(start, &route));
    BusyKernel busy(session(), uint64_t{device().compute_units} * (device().IsCpu() ? 1 : 8));
    const cl_uint trips = busy.TripsLasting(kKernelShareOfCopy * BestTimeAlone(session(), copy));
    Measure(state, Overlapping(session(), copy.work, busy.WorkloadOf(trips), copy, "copy_ns"));
  }
};

BENCHMARK_DEFINE_F(QueueOverlap, Upload)(benchmark::State& state) {
  Route route(session(), kOverlappedBytes);
  route.PrepareUpload(HostMemory::kPinned);
  MeasureBesideKernel(state, route, &Route::StartWrite);
}
BENCHMARK_REGISTER_F(QueueOverlap, Upload)->Name("queue/overlap/copy_and_kernel")->UseManualTime();

BENCHMARK_DEFINE_F(QueueOverlap, Download)(benchmark::State& state) {
  Route route(session(), kOverlappedBytes);
  route.PrepareDownload(HostMemory::kPinned);
  MeasureBesideKernel(state, route, &Route::StartRead);
}
BENCHMARK_REGISTER_F(QueueOverlap, Download)
    ->Name("queue/overlap/download_and_kernel")
    ->UseManualTime();

BENCHMARK_DEFINE_F(QueueOverlap, TwoKernels)(benchmark::State& state) {
  BusyKernel first(session(), 1);
  BusyKernel second(session(), 1);
  const cl_uint trips = first.TripsLasting(kSmallKernelNs);
  const Workload kernel = first.WorkloadOf(trips);
  Work both = kernel.work;
  both.per_sample *= 2;
  Measure(state,
          Overlapping(session(), both, kernel, second.WorkloadOf(trips), "second_kernel_ns"));
}
BENCHMARK_REGISTER_F(QueueOverlap, TwoKernels)->Name("queue/overlap/two_kernels")->UseManualTime();

}  // namespace
}  // namespace clgauge
