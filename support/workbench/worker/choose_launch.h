// From a request to a launch that may be run, or to the reason why there is none.
#pragma once

#include <string>

#include "support/opencl/device.h"
#include "support/planner/search/problem.h"
#include "support/workbench/protocol.h"

namespace clgauge::drive {

// With all that the flags, the reference and the expected files settle. Throws UsageError.
LaunchProblem ProblemOf(const KernelModel& model, const Device& device, const Request& request);

// Fills in `reply` as far as it comes. `absence` says why there is no planner, if there is none.
// Throws KernelFailure.
void ChooseLaunch(const LaunchProblem& problem, const Device& device, const DriveSettings& settings,
                  const std::string& absence, Reply& reply);

}  // namespace clgauge::drive
