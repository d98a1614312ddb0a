// What the simulator can say of a kernel's buffers, for those who would give it other inputs.
#pragma once

#include <string>
#include <vector>

#include "support/job/reference.h"
#include "support/planner/search/problem.h"

namespace clgauge::drive {

// Gives each its `use`, if the simulator can follow the kernel.
void StudyParameters(const LaunchProblem& problem, std::vector<ParameterShape>& shapes);

// Whether these buffers are known to decide no address, loop or divisor.
bool TakesAnyValues(const KernelModel& kernel, const std::vector<ArgSpec>& buffers);

// Whether the launch's first work-items stay in bounds, and convert only reals that fit.
bool IsWellDefined(const LaunchProblem& problem, const LaunchSpec& launch);

}  // namespace clgauge::drive
