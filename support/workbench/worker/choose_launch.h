// Turns a request into a launch that may be run, or into the reason why there is none.
#pragma once

#include <string>

#include "support/opencl/device.h"
#include "support/planner/search/problem.h"
#include "support/workbench/protocol.h"

namespace clgauge::drive {

// Gathers the planner's input: everything that the flags, the reference and the --expect files say
// about the launch. Throws UsageError.
LaunchProblem ProblemOf(const KernelModel& model, const Device& device, const Request& request);

// Plans and checks a launch, and stores it in `reply`. Throws KernelFailure, leaving in `reply`
// what was known by then. `absence` says why the simulator is unavailable, or is empty.
void ChooseLaunch(const LaunchProblem& problem, const Device& device,
                  const KernelSettings& settings, const std::string& absence, Reply& reply);

}  // namespace clgauge::drive
