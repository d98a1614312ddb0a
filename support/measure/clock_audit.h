// What launches of known length reveal about a device: its pace, whether its event timer tells the
// truth, and whether another process takes turns on it.
//
// The last two must be judged together. A GPU gives each process time slices of about 2 ms, and a
// launch first waits for its turn. To the host's clock that looks just like a timer that reads low.
#pragma once

#include <limits>
#include <optional>

#include "support/measure/clocks.h"
#include "support/measure/spinner.h"

namespace clgauge {

// A launch of this length cannot fit in one time slice of a shared GPU.
inline constexpr double kSeveralTimeSlicesNs = 5e6;

class ClockAudit {
 public:
  // Processes that share a device cannot judge its timer: each one's launches wait for the others'.
  enum class Scope { kPace, kPaceAndTimer, kPaceTimerAndSharing };

  ClockAudit(Context& context, const cl::Program& harness, Scope scope);

  TimerFault fault() const { return fault_; }
  // The host's time for a very short launch.
  double round_trip_ns() const { return round_trip_ns_; }
  // What launching adds to a sample, on the clock that can be believed.
  double overhead_ns() const;
  // Dependent ones, in one work-group: a slow pace.
  double group_operations_per_second() const;

  Spinner& spinner() { return spinner_; }
  // The spinner's steps that last this long at the best pace yet seen.
  cl_uint StepsLasting(double nanoseconds) const;
  // Keeps the device busy for milliseconds.
  Sample SpinLong() { return Spin(long_steps_); }

  // How long the device worked for a sample, without the cost of launching.
  double BusyNs(const Sample& sample) const;
  // The same by the host's clock alone, which a false timer cannot make too short.
  double HostBusyNs(const Sample& sample) const;

  // Brings fault() up to date: a timer may go wrong late, under samples too short to show it.
  void Recheck();
  // Why the event times of these samples of one workload cannot be believed. Commands that are too
  // short for the host's clock are imitated by launches of known length.
  TimerFault FaultOf(const std::vector<Sample>& samples, Clock clock);
  TimerFault FaultAtLength(double nanoseconds);

  bool can_see_sharing() const { return watches_sharing_ && fault_ == TimerFault::kNone; }
  // Whether another process has interrupted a launch lately.
  bool is_shared() const { return quiet_ns_wanted_ > 0; }
  // The same, or something has hinted at it since the last test.
  bool suspects_sharing() const { return has_hint_of_sharing_ || is_shared(); }
  // Takes it as a hint if the sample waited unusually long to start.
  void NoticeWait(const Sample& sample);
  // Tests for sharing: how many times longer than it should a launch of `nanoseconds` takes. The
  // pace comes from launches just before and after it, which are too short to be interrupted.
  double SlowdownByOthers(double nanoseconds);

 private:
  static constexpr double kUnknown = std::numeric_limits<double>::max();  // Above any time.

  struct PaceTest {
    double slowdown = 1;  // Of the long launches, against the short ones' pace.
    double step_ns = 0;   // That pace.
    double wait_ns = 0;   // Before the first of them started.
  };

  PaceTest TestPace(double nanoseconds);
  void TimeShortestLaunch();
  Sample Spin(cl_uint steps);
  double WaitForOthersNs(const Sample& sample) const { return is_shared() ? sample.wait_ns : 0; }
  bool BatchAgrees(double nanoseconds);

  Spinner spinner_;
  TimerFault fault_ = TimerFault::kNone;
  double round_trip_ns_ = kUnknown;
  double shortest_event_ns_ = kUnknown;
  double step_ns_ = kUnknown;
  double step_ns_at_shortest_ = kUnknown;  // The pace when those first two were last measured.
  cl_uint long_steps_ = Spinner::kMostSteps;

  bool watches_sharing_;
  bool has_hint_of_sharing_ = false;
  double quiet_ns_wanted_ = 0;  // Of uninterrupted tests, before the device counts as ours again.
  std::optional<double> empty_launch_ns_;
  double least_wait_ns_ = kUnknown;
  double round_trip_without_wait_ns_ = kUnknown;
};

}  // namespace clgauge
