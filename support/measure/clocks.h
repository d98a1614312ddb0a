// The two clocks that time a sample: the driver's event timer, and the host clock that checks it.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "support/measure/workload.h"

namespace clgauge {

class Stopwatch {
 public:
  double Seconds() const { return std::chrono::duration<double>(Now() - start_).count(); }
  double Nanoseconds() const { return Seconds() * 1e9; }

 private:
  static std::chrono::steady_clock::time_point Now() { return std::chrono::steady_clock::now(); }
  std::chrono::steady_clock::time_point start_ = Now();
};

// The nanoseconds that `events` span, as `clock` defines it. Null events are ignored. Unset if the
// driver gives no usable timestamps.
std::optional<double> EventTime(const Events& events, Clock clock = Clock::kEvents);

// From one command's start to another's. Unset when the driver gives no usable timestamps.
std::optional<double> TimeBetweenStarts(const cl::Event& first, const cl::Event& second);

// Calls `launch`, waits for its events, and returns the time by both clocks.
Sample TimeLaunch(const std::function<Events()>& launch, Clock clock = Clock::kEvents);

// Why event times cannot be believed.
enum class TimerFault {
  kNone,
  kUnusable,
  kAboveHost,
  kFarBelowHost,
  // A very busy host can cause this fault, so ClockAudit::Recheck clears it and tests again.
  kBelowHost,
  kWrongWhenShort,
  kAboveEndToEnd,
};

const char* Describe(TimerFault fault);

// The fault that a single sample proves: its event time is missing, or exceeds its host time.
TimerFault ImpossibleTime(const Sample& sample);
// The fault that one workload's samples show when taken together. `round_trip_ns` is the host's
// cost of one launch. If the device `is_shared`, host times also include the wait for a time slice.
TimerFault FaultInSamples(const std::vector<Sample>& samples, Clock clock, double round_trip_ns,
                          bool is_shared = false);

// The least acceptable ratio of event time to host time (less launch costs), for checks that cannot
// retry until the host is quiet.
inline constexpr double kRoughAgreement = 0.7;

}  // namespace clgauge
