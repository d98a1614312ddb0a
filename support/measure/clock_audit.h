// What launches of known length reveal about a device and its event timer.
#pragma once

#include <limits>

#include "support/measure/clocks.h"
#include "support/measure/spinner.h"

namespace clgauge {

class ClockAudit {
 public:
  // Processes that share a device cannot judge its timer: each one's launches wait for the others'.
  enum class Scope { kPace, kPaceAndTimer };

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

 private:
  Sample Spin(cl_uint steps);
  bool BatchAgrees(double nanoseconds);

  Spinner spinner_;
  TimerFault fault_ = TimerFault::kNone;
  double round_trip_ns_ = 0;
  double shortest_event_ns_ = 0;
  double step_ns_ = std::numeric_limits<double>::max();
  cl_uint long_steps_ = Spinner::kMostSteps;
};

}  // namespace clgauge
