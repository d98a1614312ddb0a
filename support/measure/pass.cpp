#include "support/measure/pass.h"

#include <algorithm>
#include <limits>

#include "support/system/units.h"

namespace clgauge {
namespace {

// Much shorter launches would leave a large GPU idle between them for a measurable share of the
// time.
constexpr double kUsualLaunchSeconds = kLongestLaunchSeconds / 2;
// Some devices count work-items in 32 bits.
constexpr uint64_t kMostItemsInLaunch = uint64_t{1} << 30;

}  // namespace

cl_uint KernelCount(uint64_t count) {
  if (count <= std::numeric_limits<cl_uint>::max()) return static_cast<cl_uint>(count);
  throw Skip(SkipKind::kUnsupported,
             fmt::format("a count of {} is beyond the kernels' 32-bit indices", count));
}

void RequireShortGroup(const Settings& settings, double seconds) {
  const double budgets = std::max(1.0, settings.budget_seconds / Settings().budget_seconds);
  if (seconds <= budgets * kLongestLaunchSeconds) return;
  throw Skip(SkipKind::kTime,
             fmt::format("one work-group could take {:.2g} s, too long for one launch (--budget)",
                         seconds));
}

Pacing FindPace(Session& session, uint64_t most, double longest_seconds,
                const std::function<Events(uint64_t count)>& launch) {
  const ClockAudit& audit = session.audit();
  const auto seconds_for = [&](uint64_t count) {
    const Sample sample = TimeLaunch([&] { return launch(count); });
    session.Progress();
    return audit.HostBusyNs(sample) / 1e9;
  };
  const uint64_t units = session.device().compute_units;
  double one_part_seconds = 0;
  Pacing before;
  for (uint64_t slice = 1;;) {
    double seconds = seconds_for(slice);
    // Time a slow launch again: it may have included code generation or a first touch of memory.
    if (seconds > longest_seconds / 4) seconds = std::min(seconds, seconds_for(slice));
    if (slice == 1) one_part_seconds = seconds;
    // While some compute units are idle, more parts take no more time. The times are compared
    // because a device may have fewer units than it reports.
    const bool had_idle_units = seconds < 1.5 * one_part_seconds;
    if (seconds > kLongestLaunchSeconds && !had_idle_units) return before;

    uint64_t next = slice * (seconds < longest_seconds / 8 ? 4 : 2);
    if (slice < units && (had_idle_units || seconds < kLongestLaunchSeconds / 2)) {
      next = std::min(next, units);
    } else if (seconds > longest_seconds / 2) {
      next = slice;
    }
    next = std::min(next, most);
    before = {slice, seconds};
    if (next == slice) return before;
    slice = next;
  }
}

cl::Event Pass::EnqueueSlice(const cl::CommandQueue& queue, uint64_t first, uint64_t count,
                             bool with_event) {
  kernel_.setArg(0, KernelCount(first));
  cl::Event event;
  queue.enqueueNDRangeKernel(kernel_, cl::NullRange, count * group_size_, group_size_, nullptr,
                             with_event ? &event : nullptr);
  return event;
}

double Pass::Pace(Session& session) {
  const auto launch = [&](uint64_t count) {
    try {
      return Events{EnqueueSlice(session.queue(), 0, count, true)};
    } catch (const cl::Error& error) {
      if (group_size_ <= session.GroupLimit(kernel_)) throw;
      throw Skip(SkipKind::kUnsupported,
                 fmt::format("needs work-groups of {}: {}", group_size_, Describe(error)));
    }
  };
  const Pacing pacing = FindPace(session, std::min(groups_, kMostItemsInLaunch / group_size_),
                                 kUsualLaunchSeconds, launch);
  // The divisor allows for a host that woke up late.
  RequireShortGroup(session.settings(), pacing.seconds / 1.5);
  slice_ = pacing.slice;
  return pacing.SecondsFor(GroupsInAll());
}

void Pass::Enqueue(const cl::CommandQueue& queue, Events& events, bool more_follow) {
  for (uint64_t repeat = 0; repeat < repeats_; ++repeat) {
    for (uint64_t first = 0; first < groups_; first += slice_) {
      // Unflushed launches may be merged into one submission, which a watchdog would time as one.
      if (repeat > 0 || first > 0) queue.flush();
      const bool is_last = !more_follow && repeat + 1 == repeats_ && first + slice_ >= groups_;
      events.push_back(
          EnqueueSlice(queue, first, std::min(slice_, groups_ - first), events.empty() || is_last));
    }
  }
}

}  // namespace clgauge
