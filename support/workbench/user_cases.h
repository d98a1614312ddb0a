// Users' kernels as cases of bench_all.
#pragma once

#include "support/job/job.h"
#include "support/measure/settings.h"
#include "support/opencl/device.h"

namespace clgauge::drive {

// Registers the cases. This builds the sources and plans each untuned kernel's launch, because a
// case's name includes its sizes. A kernel that cannot be timed becomes a case that fails or is
// skipped. Throws UsageError.
void AddUserCases(const Job& job, const Settings& sampling, const Device& device);

}  // namespace clgauge::drive
