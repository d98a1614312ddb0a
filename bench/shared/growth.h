// How a Trial's scale becomes a number of work-groups.
#pragma once

#include <algorithm>
#include <cstdint>

#include "support/opencl/device.h"
#include "support/system/units.h"

namespace clgauge {

struct Waves {
  uint64_t groups;
  bool can_grow;
};

// `count` groups for each compute unit, so that all finish together. The limit on work-items keeps
// an output of a word each quick to check.
inline Waves WavesOf(const Device& device, uint64_t count, size_t group_size) {
  constexpr uint64_t kMostItems = 1 << 23;
  const uint64_t most = DivideUp(kMostItems, device.compute_units * group_size);
  return {device.compute_units * std::min(count, most), count < most};
}

}  // namespace clgauge
