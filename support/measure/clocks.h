// The two clocks: the driver's event timer, and the host's, which it is held against.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "support/measure/workload.h"
#include "support/opencl/context.h"

namespace clgauge {

class Stopwatch {
 public:
  double Seconds() const { return std::chrono::duration<double>(Now() - start_).count(); }
  double Nanoseconds() const { return Seconds() * 1e9; }

 private:
  static std::chrono::steady_clock::time_point Now() { return std::chrono::steady_clock::now(); }
  std::chrono::steady_clock::time_point start_ = Now();
};

// Runs `launch` to completion, on both clocks.
Sample TimeLaunch(const std::function<Events()>& launch, Clock clock = Clock::kEvents);

// What a few launches of known shape reveal about a device.
struct ClockAudit {
  std::string timer_fault;  // Empty if the event timer agrees with the host's.
  double round_trip_ns = 0;
  double group_operations_per_second = 0;  // Dependent ones, in one work-group: a slow pace.
  cl_uint long_trips = 0;                  // That keep the audit's kernel busy for milliseconds.
};

// `harness` is built from kernels/harness.cl. These throw WrongOutput for a launch that ends sooner
// than any processor could run it.
ClockAudit AuditClocks(Context& context, const cl::Program& harness);
// Brings `timer_fault` up to date: a timer may go wrong late, under samples too short to show it.
void RecheckTimer(Context& context, const cl::Program& harness, ClockAudit& audit);
// Throws cl::Error if the context no longer runs even a tiny launch.
void RequireResponse(Context& context, const cl::Program& harness);

// Why the event times of these samples of one workload cannot be believed, or "".
std::string TimerFault(const ClockAudit& audit, const std::vector<Sample>& samples, Clock clock);

}  // namespace clgauge
