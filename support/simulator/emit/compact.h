// Shrinks the code, and above all its number of registers. To simulate a work-group with barriers,
// the machine must hold every register of every work-item at once.
#pragma once

#include "support/simulator/code.h"

namespace clgauge::drive::sim {

constexpr bool IsJump(Op op) { return op >= Op::kJump && op <= Op::kJumpUnlessZero; }

// Removes unused constants and jumps to the next instruction, and lets values whose live ranges do
// not overlap share a register. An instruction's result never shares a register with its operands.
void Compact(Code& code);

}  // namespace clgauge::drive::sim
