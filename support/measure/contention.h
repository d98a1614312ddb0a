// Detects other work on the device, by making test launches whose true length is known.
//
// Other work makes a figure wrong without making it noisy: beside a process that multiplies
// matrices, every sample on an H100 takes 2.1 times as long, yet the samples agree within 0.2%.
// ClockAudit has the test for a GPU, and CpuLoadTest the test for a CPU. Contention remembers their
// results from case to case, and Screening uses the results to choose among one case's samples.
#pragma once

#include <optional>

#include "support/measure/clock_audit.h"
#include "support/measure/cpu_load.h"
#include "support/opencl/errors.h"

namespace clgauge {

class Session;

// How long a case waits for other work to pause. This is five times the 0.2 s for which a virtual
// machine's host may put two virtual CPUs on one core (see cpu_load.h).
inline constexpr double kPatienceSeconds = 1;
// The slowdown up to which a test launch counts as undisturbed. A figure may be 10% off in all;
// Screening uses the other 2% when it keeps the samples that are near the fastest.
inline constexpr double kTolerableSlowdown = 1.08;

struct LoadTest {
  double nanoseconds = 0;  // The length of the interval that was tested.
  double slowdown = 1;     // Measured time / undisturbed time. Only a GPU's test sets this.
  bool is_clean = true;
};

class Contention {
 public:
  explicit Contention(Session& session);

  // False with --ignore-busy, and on a GPU whose event timer cannot be believed.
  bool is_watched() const;
  // Whether something has hinted at other work, so that tests should alternate with samples.
  bool is_suspected() const;
  // Whether every test for over kPatienceSeconds has been disturbed. If so, cases no longer wait.
  bool has_stayed_busy() const;

  // Tests whether the device can run for `nanoseconds` undisturbed. On a GPU the test launch is
  // `margin` times that long, but the time that it may lose stays the same. On a CPU the test
  // launch has a fixed length.
  LoadTest Test(double nanoseconds, double margin = 1);
  // Returns true without launching anything if the device is not watched.
  bool IsQuietFor(double nanoseconds) { return !is_watched() || Test(nanoseconds).is_clean; }
  // Whether another process takes more than a small share of a GPU's time. A test launch is made
  // only if sharing is already suspected.
  bool HoldsUpTheGpu();

 private:
  Session& session_;
  std::optional<CpuLoadTest> cpu_test_;
  int disturbed_in_a_row_ = 0;
  Stopwatch since_first_of_those_;
};

// The Skip for an event-timed case that cannot be measured because the GPU is busy.
Skip BusySkip();

}  // namespace clgauge
