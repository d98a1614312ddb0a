// The instruction schedulers of a compute unit. A scheduler issues each instruction for one wave (a
// warp, on NVIDIA): a set of work-items that run in lockstep.
#pragma once

#include <cstddef>

#include "support/opencl/device.h"

namespace clgauge {

struct Schedulers {
  size_t in_unit = 1;  // Schedulers in a compute unit; 1 if the driver does not say.
  size_t lanes = 1;    // Work-items in a wave.
};

// Takes the kernel because some compilers choose the width of a wave for each kernel.
Schedulers SchedulersOf(const Device& device, const cl::Kernel& kernel);

}  // namespace clgauge
