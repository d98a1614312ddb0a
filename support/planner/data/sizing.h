// Lets the user's datasets settle the scalars that the flags leave open.
#pragma once

#include <optional>

#include "support/planner/search/space.h"

namespace clgauge::drive {

// The problem with its open sizes given, such that the kernel uses the datasets whole. Unset if
// there are none, or no such sizes were found.
std::optional<LaunchProblem> SizedByDatasets(const LaunchProblem& problem, const Hints& hints);

}  // namespace clgauge::drive
