// Many devices lower their clock when idle, and raise it only after a while under load. A short
// launch of known work, the test launch, tells whether the clock is up.
#pragma once

#include <functional>
#include <optional>

#include "support/measure/clock_audit.h"

namespace clgauge {

class ClockRamp {
 public:
  // `seconds` is how long the clock may take to rise. With 0, nothing is ever launched.
  ClockRamp(ClockAudit& audit, double seconds, std::function<void()> on_progress);

  // Keeps the device busy until it is as fast as it has been, unless that was seen a moment ago.
  // Returns its speed as a share of that, which is 1 unless it never came back.
  double Raise();
  // Raise is content with 90% of the full speed, and on a shared GPU the other process's power
  // keeps the clock near that mark. This waits for the rest, and returns the share that it reached.
  double RecoverFromNeighbour();

 private:
  double TimeTestLaunch();
  double TypicalTestNs();
  bool Reaches(double test_ns);
  void StayBusy(double seconds);
  void Learn();

  ClockAudit& audit_;
  double seconds_;
  std::function<void()> on_progress_;
  cl_uint steps_ = 0;
  double warm_ns_ = 0;       // The test launch's time at the full clock.
  double reachable_ns_ = 0;  // Longer, once waiting for that has failed.
  double share_ = 1;
  std::optional<Stopwatch> since_found_warm_;
};

}  // namespace clgauge
