// The spinner is a kernel of known length: one work-group that only does arithmetic, and runs for a
// time proportional to its number of steps.
#pragma once

#include "support/measure/workload.h"
#include "support/opencl/context.h"

namespace clgauge {

// The number of partial sums over which the harness's `sweep` kernel spreads its atomic additions.
inline constexpr size_t kTallies = 64;

// The fixture's own kernels.
ProgramSpec HarnessProgram();

class Spinner {
 public:
  static constexpr cl_uint kOperationsInStep = 4;  // Each operation depends on the previous one.
  static constexpr double kLeastNsInStep = 0.25;   // A step would take this long at 16 GHz.
  // Enough to outlast one tick of a microsecond timer.
  static constexpr cl_uint kFewestSteps = 1024;
  static constexpr cl_uint kMostSteps = 128 * kMostLoopTrips;

  Spinner(Context& context, const cl::Program& harness);

  size_t items() const { return items_; }
  cl::Event Enqueue(cl_uint steps);
  // Throws WrongOutput if the launch ends sooner than any processor could run it.
  Sample Time(cl_uint steps);

 private:
  cl::CommandQueue queue_;
  cl::Kernel kernel_;
  size_t items_;
  cl::Buffer out_;
};

}  // namespace clgauge
