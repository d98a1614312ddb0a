// Tells the user where a launch may not be the meant one.
#pragma once

#include <string>
#include <vector>

#include "support/measure/warnings.h"
#include "support/planner/fit/misfit.h"
#include "support/planner/search/trial.h"

namespace clgauge::drive {

struct Doubt {
  Warnings warnings;  // For the row. One at most, with a detail such as "covers 25%".
  std::string note;   // A sentence.
};

// The gravest one, if there is any.
Doubt DoubtAbout(const LaunchProblem& problem, const Attempt& attempt,
                 const std::vector<Misfit>& misfits);

}  // namespace clgauge::drive
