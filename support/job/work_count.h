// The work that one launch of a user's kernel does.
#pragma once

#include <cstdint>

namespace clgauge::drive {

struct WorkCount {
  uint64_t flops = 0;
  uint64_t double_flops = 0;  // Part of `flops`.
  uint64_t bytes = 0;         // The least traffic. 0 also where only the flops can be told.
  bool is_extrapolated = false;
};

}  // namespace clgauge::drive
