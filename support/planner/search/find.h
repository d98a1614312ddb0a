// Searches for a sound launch and then fits it, in the way that suits the size of the problem.
#pragma once

#include <vector>

#include "support/planner/fit/misfit.h"
#include "support/planner/search/space.h"
#include "support/planner/search/trial.h"

namespace clgauge::drive {

struct Found {
  Attempt attempt;
  std::vector<Misfit> misfits;  // Those that remain.
};

Found FindLaunch(const LaunchProblem& problem, Hints hints);

// Where the search starts.
LaunchSpec NaturalLaunch(const LaunchProblem& problem, const Hints& hints = {});

// The same problem, less the flags that make it large.
LaunchProblem SmallLikeness(LaunchProblem problem);

}  // namespace clgauge::drive
