// What the contents of each buffer can do to a kernel, on any path through its code.
#pragma once

#include <vector>

#include "support/simulator/code.h"

namespace clgauge::drive {

// Each may be true needlessly, and is never false wrongly.
struct Influence {
  bool steers = true;   // Its values can decide an address, or how long a loop runs.
  bool divides = true;  // They can become an integer divisor.
  bool is_written = true;
};

// One for each parameter.
std::vector<Influence> InfluenceOfParameters(const sim::Code& code);

}  // namespace clgauge::drive
