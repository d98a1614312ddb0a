// Users' kernels as cases of bench_all.
#pragma once

#include "support/job/job.h"
#include "support/measure/settings.h"
#include "support/opencl/device.h"

namespace clgauge::drive {

// Builds the sources and chooses each kernel's launch, since a case's name holds its sizes. What
// cannot be timed becomes a case that fails or is skipped. Throws UsageError.
void AddUserCases(const Job& job, const Settings& sampling, const Device& device);

}  // namespace clgauge::drive
