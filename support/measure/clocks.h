// The two clocks: the driver's event timer, and the host's, which it is held against.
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

// Unset when the driver gives no usable timestamps. Null events are passed over.
std::optional<double> EventTime(const Events& events, Clock clock = Clock::kEvents);

// From one command's start to another's. Unset when the driver gives no usable timestamps.
std::optional<double> TimeBetweenStarts(const cl::Event& first, const cl::Event& second);

// Runs `launch` to completion, on both clocks.
Sample TimeLaunch(const std::function<Events()>& launch, Clock clock = Clock::kEvents);

// Why event times cannot be believed.
enum class TimerFault {
  kNone,
  kUnusable,
  kAboveHost,
  kFarBelowHost,
  kBelowHost,  // A very busy host can cause this one, so it is not held against later cases.
  kWrongWhenShort,
  kAboveEndToEnd,
};

const char* Describe(TimerFault fault);

// What one sample shows by itself.
TimerFault ImpossibleTime(const Sample& sample);
// What the samples of one workload show together, where a launch costs the host `round_trip_ns`.
// On a device that `is_shared`, the host's time also holds each sample's wait for its turn.
TimerFault FaultInSamples(const std::vector<Sample>& samples, Clock clock, double round_trip_ns,
                          bool is_shared = false);

// The share of the host's time, less launch costs, that events must account for, where there is no
// chance to wait for a quiet moment.
inline constexpr double kRoughAgreement = 0.7;

}  // namespace clgauge
