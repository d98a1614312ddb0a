// Records the device's clock speed during a case's samples, and any causes of throttling.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/measure/clocks.h"
#include "support/opencl/telemetry.h"

namespace clgauge {

class Conditions {
 public:
  // If `telemetry` is null, nothing is recorded and AddTo adds nothing.
  explicit Conditions(Telemetry* telemetry) : telemetry_(telemetry) {}

  // Call this after each sample. It queries the device only now and then, because the device is
  // idle during a query.
  void Look();
  void LookForThrottling();
  void AddTo(Timings& timings) const;

 private:
  Telemetry* telemetry_;
  std::optional<Stopwatch> since_look_;
  std::vector<double> clocks_mhz_;
  std::set<std::string> throttle_causes_;
};

// The clock speed from telemetry, or else a GPU's CL_DEVICE_MAX_CLOCK_FREQUENCY. A CPU's reported
// frequency is not used, because it is seldom the real one.
std::optional<double> KnownClockMhz(const Device& device, const Timings& timings);

}  // namespace clgauge
