// Hashes that show whether two rows used the same launch, even if their kernels' sources differ.
#pragma once

#include <cstdint>
#include <string>

#include "support/job/launch.h"

namespace clgauge::drive {

// Hashes the sizes, scalars, lengths and fills. A fill's file is hashed by its contents and not its
// path, and the seed is included only if some fill is random. Throws UsageError if a file cannot be
// read.
uint64_t HashOfLaunch(LaunchSpec launch, uint64_t seed);

struct LaunchHashes {
  uint64_t launch = 0;
  // Like `launch`, but without the seed and the lengths that the planner chose. Those lengths
  // follow from the kernel's accesses, so an edit such as reading x[i + 1] changes them, although
  // the problem is the same.
  uint64_t problem = 0;
};

// `launch` must list every argument in order, and `given` is the part of it that the flags set.
// Renaming a parameter changes neither hash.
LaunchHashes HashesOfWholeLaunch(const LaunchSpec& launch, const LaunchSpec& given, uint64_t seed);

uint64_t HashOfFile(const std::string& path);

}  // namespace clgauge::drive
