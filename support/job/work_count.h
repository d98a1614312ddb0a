// The work that one launch of a user's kernel does.
#pragma once

#include <cstdint>

namespace clgauge::drive {

struct WorkCount {
  uint64_t flops = 0;
  uint64_t double_flops = 0;  // Part of `flops`.
  uint64_t bytes = 0;  // The least memory traffic. Also 0 if only the flops could be counted.
  bool is_extrapolated = false;
};

}  // namespace clgauge::drive
