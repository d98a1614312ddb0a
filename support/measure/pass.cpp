#include "support/measure/pass.h"

#include <algorithm>
#include <limits>

#include "support/system/units.h"

namespace clgauge {
namespace {

// Display watchdogs allow seconds. Much shorter launches would leave a large GPU idle between
// them for a measurable share of the time.
constexpr double kLongestLaunchSeconds = 0.05;
constexpr uint64_t kMostItemsInLaunch = uint64_t{1} << 30;  // Some devices count them in 32 bits.

}  // namespace

cl_uint KernelCount(uint64_t count) {
  if (count <= std::numeric_limits<cl_uint>::max()) return static_cast<cl_uint>(count);
  throw Skip(SkipKind::kUnsupported,
             fmt::format("a count of {} is beyond the kernels' 32-bit indices", count));
}

cl::Event Pass::EnqueueSlice(const cl::CommandQueue& queue, uint64_t first, uint64_t count) {
  kernel_.setArg(0, KernelCount(first));
  cl::Event event;
  queue.enqueueNDRangeKernel(kernel_, cl::NullRange, count * group_size_, group_size_, nullptr,
                             &event);
  return event;
}

double Pass::Pace(Session& session) {
  const auto time_slice = [&] {
    const Sample sample =
        TimeLaunch([&] { return Events{EnqueueSlice(session.queue(), 0, slice_)}; });
    session.Progress();
    return sample.host_ns / 1e9;
  };
  const uint64_t most = std::min(groups_, kMostItemsInLaunch / group_size_);
  const uint64_t units = session.device().compute_units;
  for (slice_ = 1;;) {
    double seconds = time_slice();
    // A launch may include code generation, or first touch of its memory.
    if (seconds > kLongestLaunchSeconds / 4) seconds = std::min(seconds, time_slice());

    uint64_t next = slice_ * (seconds < kLongestLaunchSeconds / 8 ? 4 : 2);
    if (slice_ < units) {
      next = std::min(next, units);  // Idle units take more groups in no more time.
    } else if (seconds > kLongestLaunchSeconds / 2) {
      next = slice_;
    }
    next = std::min(next, most);
    if (next == slice_) {
      return seconds * static_cast<double>(GroupsInAll()) / static_cast<double>(slice_);
    }
    slice_ = next;
  }
}

void Pass::Enqueue(const cl::CommandQueue& queue, Events& events) {
  for (uint64_t repeat = 0; repeat < repeats_; ++repeat) {
    for (uint64_t first = 0; first < groups_; first += slice_) {
      // Unflushed launches may be merged into one submission, which a watchdog would time as one.
      if (repeat > 0 || first > 0) queue.flush();
      events.push_back(EnqueueSlice(queue, first, std::min(slice_, groups_ - first)));
    }
  }
}

}  // namespace clgauge
