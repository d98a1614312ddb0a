// Makes a launch cover the problem that its scalars describe, and the scalars describe the problem
// that is launched.
#pragma once

#include <vector>

#include "support/planner/fit/misfit.h"
#include "support/planner/search/space.h"
#include "support/planner/search/trial.h"

namespace clgauge::drive {

// The global size that the user's scalars and datasets ask for; empty if they ask for none.
Sizes SizeFromScalars(const LaunchProblem& problem, Hints hints);

// Moves the open sizes and scalars of a verified attempt, for as long as they fit better and the
// kernel runs as soundly. Returns the misfits that remain.
std::vector<Misfit> FitLaunch(const Trials& trials, Attempt& attempt);

}  // namespace clgauge::drive
