// Makes code small: a group that meets at barriers holds every register of every work-item.
#pragma once

#include "support/simulator/code.h"

namespace clgauge::drive::sim {

constexpr bool IsJump(Op op) { return op >= Op::kJump && op <= Op::kJumpUnlessZero; }

// Drops jumps to the next instruction and unused constants, and lets values that are never alive
// together share a register. No instruction's result shares one with its operands.
void Compact(Code& code);

}  // namespace clgauge::drive::sim
