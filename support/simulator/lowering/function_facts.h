// Analyses a whole function before it is lowered: its loops, and which variables can live in
// registers. The analysis expects the IR that clang emits without optimisation, in which every
// variable is an alloca.
#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "support/simulator/lowering/ir.h"

namespace clgauge::drive::sim {

struct FunctionFacts {
  explicit FunctionFacts(Ir function);

  struct Block {
    LLVMBasicBlockRef block = nullptr;
    std::vector<Ir> instructions;
    std::vector<size_t> predecessors;
    bool heads_loop = false;
    std::optional<size_t> body_of;  // If a loop's body starts here, the number of its header block.
  };

  // An alloca that is only loaded and stored whole, so that it can live in registers.
  struct Variable {
    size_t stores = 0;
    bool may_be_unset = false;  // Whether some path reaches a load before any store.
  };

  std::vector<Block> blocks;  // In the order of the source.
  std::unordered_map<LLVMBasicBlockRef, size_t> numbers;
  std::unordered_map<Ir, Variable> variables;
  // Loads whose value may be needed after their variable has changed, as in `a[i++]`.
  std::unordered_set<Ir> outlasting_loads;
};

// Returns a bit mask of the lanes of a loaded vector that the source really reads. clang loads the
// whole vector for `v.x`, and even for `v.x = 1`.
uint32_t WantedLanes(Ir load);
// Whether an element's address is dereferenced directly. Only then is its index checked: for an
// array of n elements, `&a[n]` is legal but `a[n]` is not.
bool IsAccessed(Ir pointer);
bool IsOnlyRead(Ir pointer);

}  // namespace clgauge::drive::sim
