// What a kernel's code shows of its loops, for passing over their trips.
#pragma once

#include <cstddef>
#include <vector>

#include "support/simulator/code.h"

namespace clgauge::drive::count {

struct Loop {
  size_t head = 0;  // Where a trip starts.
  size_t body = 0;  // Where its test ends; `head` if the test does not come first.
  size_t last = 0;  // The last jump back.
  size_t exits = 0;
  std::vector<sim::Register> written;
  std::vector<sim::Register> carried;   // Of those, what later branches or addresses depend on.
  std::vector<sim::Register> deciding;  // What its own branches depend on, at its entry.
  // `deciding` alone settles its course, and no branch or address after it needs its registers.
  bool is_self_contained = false;
};

// By the loops' numbers.
std::vector<Loop> FindLoops(const sim::Code& code);

}  // namespace clgauge::drive::count
