// Tells whether other work is using the device, by test launches whose true length is known.
//
// A neighbour makes a figure wrong without making it noisy: beside a process that multiplies
// matrices, every sample on an H100 takes 2.1 times as long, and they still agree within 0.2%.
// ClockAudit has the test for a GPU, and CpuLoadTest that for a CPU. This class remembers their
// findings from case to case, and Screening uses them to choose among one case's samples.
#pragma once

#include <optional>

#include "support/measure/clock_audit.h"
#include "support/measure/cpu_load.h"
#include "support/opencl/errors.h"

namespace clgauge {

class Session;

// How long a case waits for other work to pause: five times the longest spell of a virtual CPU.
inline constexpr double kPatienceSeconds = 1;
// A figure may be 10% off. A test launch may lose this much, which leaves the rest for Screening.
inline constexpr double kTolerableSlowdown = 1.08;

struct LoadTest {
  double nanoseconds = 0;  // Of the stretch that was tested.
  double slowdown = 1;     // Its time over its true length. Only a GPU's test measures this.
  bool is_clean = true;
};

class Contention {
 public:
  explicit Contention(Session& session);

  // False with --ignore-busy, and on a GPU whose event timer cannot be believed.
  bool is_watched() const;
  // Whether something has hinted at other work, so that tests should alternate with samples.
  bool is_suspected() const;
  // Whether every test has been disturbed for over kPatienceSeconds. No case waits any longer then.
  bool has_stayed_busy() const;

  // Tests whether a stretch of `nanoseconds` passes undisturbed. On a GPU the launch is `margin`
  // times as long, and may lose no more time for that. On a CPU it has a fixed length.
  LoadTest Test(double nanoseconds, double margin = 1);
  // True, with no launch, if the device is not watched.
  bool IsQuietFor(double nanoseconds) { return !is_watched() || Test(nanoseconds).is_clean; }
  // Whether another process takes more than a small share of a GPU's time. It makes a launch only
  // if something has hinted at one.
  bool HoldsUpTheGpu();

 private:
  Session& session_;
  std::optional<CpuLoadTest> cpu_test_;
  int disturbed_in_a_row_ = 0;
  Stopwatch since_first_of_those_;
};

// What ends a case that the device times, if other work leaves it no true figure.
Skip BusySkip();

}  // namespace clgauge
