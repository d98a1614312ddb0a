// ClockAudit uses launches of known length (see spinner.h) to learn three things about a device:
// its speed, whether its event timer is accurate, and whether another process is using it.
//
// The last two must be judged together. A shared GPU gives each process time slices of about 2 ms,
// and a launch first waits for its slice. If the events say 4 ms and the host clock says 6 ms,
// either the timer reads low or the launch waited 2 ms for another process.
//
// In this class, "pace" is the time that one step of the spinner takes.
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
  // What to test. Processes that build ahead use kPace: they share the device, so their launches
  // wait for each other and cannot test its timer.
  enum class Scope { kPace, kPaceAndTimer, kPaceTimerAndSharing };

  ClockAudit(Context& context, const cl::Program& harness, Scope scope);

  TimerFault fault() const { return fault_; }
  // The host's time for a very short launch.
  double round_trip_ns() const { return round_trip_ns_; }
  // The time that launching adds to a sample: by the event timer, or by the host clock if the timer
  // is faulty.
  double overhead_ns() const;
  // Operations per second in one work-group, when each operation depends on the previous one. This
  // is a low estimate of a work-group's speed.
  double group_operations_per_second() const;

  Spinner& spinner() { return spinner_; }
  // The number of spinner steps that take `nanoseconds` at the fastest pace seen so far.
  cl_uint StepsLasting(double nanoseconds) const;
  // Keeps the device busy for milliseconds.
  Sample SpinLong() { return Spin(long_steps_); }

  // How long the device worked for a sample, without the cost of launching.
  double BusyNs(const Sample& sample) const;
  // Like BusyNs, but uses only the host clock, so a faulty event timer cannot make it too short.
  double HostBusyNs(const Sample& sample) const;

  // Tests the event timer again and updates fault(). A timer may go wrong in the middle of a run,
  // during samples that are too short to show the error.
  void Recheck();
  // Why the event times of one workload's `samples` cannot be trusted, or kNone. The host clock
  // cannot time short commands, so the timer is tested on spinner launches of the same length.
  TimerFault FaultOf(const std::vector<Sample>& samples, Clock clock);
  TimerFault FaultAtLength(double nanoseconds);

  bool can_see_sharing() const { return watches_sharing_ && fault_ == TimerFault::kNone; }
  // Whether another process has interrupted a launch lately.
  bool is_shared() const { return quiet_ns_wanted_ > 0; }
  // True if is_shared(), or if a slow or delayed launch has suggested sharing since the last test.
  bool suspects_sharing() const { return has_hint_of_sharing_ || is_shared(); }
  // Raises a suspicion of sharing if `sample` waited unusually long to start.
  void NoticeWait(const Sample& sample);
  // Tests for sharing. Runs the spinner for about `nanoseconds`, and returns actual time / expected
  // time. The expected time comes from launches just before and after, which are too short to be
  // interrupted.
  double SlowdownByOthers(double nanoseconds);

 private:
  static constexpr double kUnknown = std::numeric_limits<double>::max();  // Exceeds any time.

  struct PaceTest {
    double slowdown = 1;  // The long launches' time per step / the short launches' time per step.
    double step_ns = 0;   // The short launches' time per step.
    double wait_ns = 0;   // How long the test's first launch waited to start.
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
  // The value of step_ns_ when TimeShortestLaunch last ran.
  double step_ns_at_shortest_ = kUnknown;
  cl_uint long_steps_ = Spinner::kMostSteps;

  bool watches_sharing_;
  bool has_hint_of_sharing_ = false;
  // How much more test time must pass uninterrupted before the device counts as unshared again.
  double quiet_ns_wanted_ = 0;
  std::optional<double> empty_launch_ns_;
  double least_wait_ns_ = kUnknown;
  double round_trip_without_wait_ns_ = kUnknown;
};

}  // namespace clgauge
