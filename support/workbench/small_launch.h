// Recognises a launch whose rate says little about the kernel, because it cannot fill the device.
// For example, a SAXPY of 1,024 work-items reaches 0.6 GFLOP/s on an H100: that is the cost of
// launching it.
#pragma once

#include <optional>

#include "support/job/launch.h"
#include "support/opencl/device.h"

namespace clgauge::drive {

// If `launch`, which took `nanoseconds`, is too small for `device`, returns a global size of the
// same shape that fills it.
std::optional<Sizes> LargerSizeIfTooSmall(const LaunchSpec& launch, double nanoseconds,
                                          const Device& device);

}  // namespace clgauge::drive
