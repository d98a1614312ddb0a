// Which of the simulator's instructions are floating-point operations.
#pragma once

#include <cstdint>
#include <vector>

#include "support/simulator/code.h"

namespace clgauge::drive::count {

// For each instruction, 1 or 0. A multiply-add is two instructions, and a vector one for each lane.
std::vector<uint8_t> FlopsOfInstructions(const sim::Code& code);

}  // namespace clgauge::drive::count
