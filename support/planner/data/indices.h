// Spreads the indices that a kernel gathers through over their whole target.
//
// The search fills integer buffers with 2..15, which is safe for most uses. In `out[i] =
// table[keys[i]]`, though, such keys keep every read in one cache line, so the kernel runs several
// times faster than on real data.
#pragma once

#include "support/planner/search/trial.h"

namespace clgauge::drive {

// Widens the fill of each buffer whose values decide only where other buffers are read. A target
// whose length is open becomes as long as the kernel's other arrays. A fill stays as it is if the
// user gave it, or if the wider one makes the launch worse in simulation.
Attempt WithSpreadIndices(const LaunchProblem& problem, Attempt attempt);

}  // namespace clgauge::drive
