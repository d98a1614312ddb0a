// How a Trial's scale becomes a number of work-groups.
#pragma once

#include <algorithm>
#include <cstdint>

#include "support/opencl/device.h"
#include "support/system/units.h"

namespace clgauge {

struct GroupCount {
  uint64_t groups;
  bool can_grow;
};

// Returns `count` work-groups for each compute unit, so that all the units finish together. The
// number of work-items is capped, so that an output of one word per work-item stays quick to check.
inline GroupCount GroupsFor(const Device& device, uint64_t count, size_t group_size) {
  constexpr uint64_t kMostItems = 1 << 23;
  const uint64_t most = DivideUp(kMostItems, device.compute_units * group_size);
  return {device.compute_units * std::min(count, most), count < most};
}

}  // namespace clgauge
