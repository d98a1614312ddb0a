// A static taint analysis that finds what each buffer's contents can affect, on any path through a
// kernel.
//
// A buffer can be given wider inputs only if that cannot make the kernel overrun, hang or divide by
// zero. In `out[i] = table[keys[i]]`, any values in `table` are safe, but those in `keys` decide an
// address.
#pragma once

#include <vector>

#include "support/simulator/code.h"

namespace clgauge::drive {

// The results are conservative: a flag may be true when it need not be, but is never wrongly false.
struct Influence {
  // The buffer's values can decide an address or a loop's length.
  bool affects_address_or_loop = true;
  bool divides = true;  // The buffer's values can become an integer divisor.
  bool is_written = true;
  bool decides_branch = true;
  // The parameters that are read at addresses which the buffer's values decide. Empty if the values
  // can also decide any other address, or a loop's length.
  std::vector<size_t> gathers_from;
};

// One for each parameter.
std::vector<Influence> InfluenceOfParameters(const sim::Code& code);

}  // namespace clgauge::drive
