// Searches the space of launches for one that stays in bounds and exercises the kernel.
#pragma once

#include "support/planner/search/space.h"
#include "support/planner/search/trial.h"

namespace clgauge::drive {

// The best launch found. The effort is counted in simulated instructions, never in time, so the
// same kernel and flags always give the same answer.
Attempt SearchLaunch(const Trials& trials, const LaunchSpace& space);

}  // namespace clgauge::drive
