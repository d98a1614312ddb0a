// Brings a device up to its full clock speed before a sample is taken.
//
// Many devices lower their clock when idle, and raise it only after some time under load. On first
// use, ClockRamp keeps the device busy and then times a short test launch, to learn what full speed
// is. Later it repeats the test launch, and keeps the device busy for as long as that is slow.
#pragma once

#include <functional>
#include <optional>

#include "support/measure/clock_audit.h"

namespace clgauge {

class ClockRamp {
 public:
  // `seconds` is how long the clock may take to rise. With 0, nothing is ever launched.
  ClockRamp(ClockAudit& audit, double seconds, std::function<void()> on_progress);

  // Keeps the device busy until it is back at its best speed, unless that was confirmed a moment
  // ago. Returns the speed reached / the best speed, which is 1 unless the device did not recover.
  double Raise();
  // Raise accepts 90% of full speed, and on a shared GPU the other process's power draw keeps the
  // clock near that level. This function waits for full speed, and returns the fraction reached.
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
  double warm_ns_ = 0;  // The test launch's time at the full clock.
  // The time that Raise waits for. It exceeds warm_ns_ once waiting for full speed has failed.
  double reachable_ns_ = 0;
  double share_ = 1;
  std::optional<Stopwatch> since_found_warm_;
};

}  // namespace clgauge
