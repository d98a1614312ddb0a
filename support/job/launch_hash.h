// Tells whether two rows were launched alike, whatever their kernels' sources.
#pragma once

#include <cstdint>
#include <string>

#include "support/job/launch.h"

namespace clgauge::drive {

// Of the sizes, the scalars, the lengths and the contents. A fill's file counts by its bytes, not
// by its path, and the seed only if some fill is random. Throws UsageError if a file cannot be
// read.
uint64_t HashOfLaunch(LaunchSpec launch, uint64_t seed);

struct LaunchHashes {
  uint64_t launch = 0;
  // The same without the seed and the lengths that the planner chose. Those lengths follow from the
  // kernel's accesses, so an edit such as reading x[i + 1] changes them, but not the problem.
  uint64_t problem = 0;
};

// For a launch that has every argument, in order, of which the flags stated `given`. Renaming a
// parameter changes neither hash.
LaunchHashes HashesOfWholeLaunch(const LaunchSpec& launch, const LaunchSpec& given, uint64_t seed);

uint64_t HashOfFile(const std::string& path);

}  // namespace clgauge::drive
