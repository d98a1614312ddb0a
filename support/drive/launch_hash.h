// Tells whether two rows were launched alike, whatever their kernels' sources.
#pragma once

#include <cstdint>
#include <string>

#include "support/drive/spec/launch.h"

namespace clgauge::drive {

// Of the sizes, the scalars, the lengths and the contents. A fill's file counts by its bytes, not
// by its path, and the seed only if some fill is random. Throws UsageError if a file cannot be
// read.
uint64_t HashOfLaunch(Launch launch, uint64_t seed);
// For a launch that has every argument, in order. Renaming a parameter does not change this.
uint64_t HashOfWholeLaunch(Launch launch, uint64_t seed);
uint64_t HashOfFile(const std::string& path);

}  // namespace clgauge::drive
