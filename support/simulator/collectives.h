// The instructions at which the work-items of a group or a sub-group exchange values.
#pragma once

#include <span>
#include <vector>

#include "support/simulator/code.h"
#include "support/simulator/memory.h"

namespace clgauge::drive::sim {

constexpr bool Waits(Op op) { return op >= Op::kBarrier && op < Op::kStop; }

// The instruction at which a work-item last stopped.
inline const Instruction& StopOf(const Code& code, const WorkItem& item) {
  return code.instructions[item.next - 1];
}

// Finds the earliest instruction with this `op` at which any of `items` waits, and performs it for
// all the work-items that wait there. Returns those work-items.
std::vector<WorkItem*> Share(const Code& code, std::span<WorkItem> items, Op op);

}  // namespace clgauge::drive::sim
