// The lengths of the buffers that the user's flags leave open.
#pragma once

#include <functional>

#include "support/planner/search/trial.h"

namespace clgauge::drive {

// Gives each one the length that `wanted` names for its parameter, within what is allowed.
void CutLengths(const LaunchProblem& problem, LaunchSpec& launch,
                const std::function<uint64_t(size_t)>& wanted);

// A length with a little to spare.
uint64_t RoundLength(uint64_t length);

// The length that holds what the attempt reached of parameter `i`.
uint64_t LengthReached(const LaunchProblem& problem, const Attempt& attempt, size_t i);

// The attempt's launch, with buffers that hold what it reached.
LaunchSpec WithLengthsReached(const LaunchProblem& problem, const Attempt& attempt);

}  // namespace clgauge::drive
