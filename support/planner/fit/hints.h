// What a first look at a running kernel tells the search: the shape that its tiles ask for, and the
// contents that its buffers are expected to have.
#pragma once

#include "support/planner/search/space.h"

namespace clgauge::drive {

// `launch` is any launch of the kernel, and need not be valid.
Hints FindHints(const LaunchProblem& problem, const LaunchSpec& launch);

}  // namespace clgauge::drive
