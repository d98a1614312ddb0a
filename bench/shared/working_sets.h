// The sizes of the two sweeps through the levels of memory.
#pragma once

#include <cstdint>
#include <vector>

#include "support/measure/settings.h"
#include "support/system/units.h"

namespace clgauge {

inline constexpr uint64_t kSmallestWorkingSet = 4 * kKiB;
inline constexpr uint64_t kLargestGivenWorkingSet = 8 * kGiB;

// Multiples of the smallest.
inline std::vector<uint64_t> WorkingSets(const Settings& settings) {
  if (settings.size) return {RoundUp(*settings.size, kSmallestWorkingSet)};
  std::vector<uint64_t> sizes;
  for (uint64_t bytes = kSmallestWorkingSet; bytes <= kGiB; bytes *= 2) sizes.push_back(bytes);
  return sizes;
}

// One size in each level of most devices.
inline bool IsOverviewWorkingSet(uint64_t bytes) {
  return bytes == 16 * kKiB || bytes == 4 * kMiB || bytes == 256 * kMiB;
}

}  // namespace clgauge
