// Uses the simulator to find what a kernel's inputs decide, and so whether others are safe.
#pragma once

#include <string>
#include <vector>

#include "support/job/reference.h"
#include "support/planner/search/problem.h"

namespace clgauge::drive {

// Sets `use` in the shape of each buffer and image, if the kernel can be simulated.
void StudyParameters(const LaunchProblem& problem, std::vector<ParameterShape>& shapes);

// Whether these buffers are known to decide no address, loop or divisor.
bool TakesAnyValues(const KernelModel& kernel, const std::vector<ArgSpec>& buffers);

// The buffers and images that no file fills, and whose values can decide an address, a branch or a
// loop's length. With real data in them, the kernel may take another time.
std::vector<std::string> GeneratedBuffersThatSteer(const KernelModel& kernel,
                                                   const LaunchSpec& launch);

// Simulates the start of the launch, and returns whether it stays in bounds and every conversion
// from floating point to integer is in range.
bool IsWellDefined(const LaunchProblem& problem, const LaunchSpec& launch);

}  // namespace clgauge::drive
