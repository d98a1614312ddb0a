// Tells whether a CPU device has all of its cores to itself. Two things can take them away:
//
// - Other processes. Our threads are then preempted, and get less CPU time than has passed.
// - The host of a virtual machine, which may put two virtual CPUs on one core for 0.1 to 0.2 s.
//   Nothing inside the machine shows that, except that code which fills a core runs half as fast.
//
// So the test launch keeps every core's arithmetic units full, and is judged both by the CPU time
// that it got and against its own best time.
#pragma once

#include <limits>

#include "support/measure/clock_audit.h"

namespace clgauge {

class CpuLoadTest {
 public:
  // Sizes the test launch to take about `nanoseconds`, and records its first best time.
  CpuLoadTest(Context& context, const cl::Program& harness, const ClockAudit& audit,
              double nanoseconds);

  // Makes one test launch, and returns whether it had the cores to itself.
  bool RunsUndisturbed();

 private:
  double TimeOnce();

  const ClockAudit& audit_;
  cl::CommandQueue queue_;
  cl::Kernel kernel_;
  cl::Buffer out_;
  size_t cores_;
  double best_ns_ = std::numeric_limits<double>::max();
};

}  // namespace clgauge
