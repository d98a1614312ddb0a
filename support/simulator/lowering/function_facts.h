// What the lowering must know of a whole function, as clang emits it without optimisation.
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
    std::optional<size_t> body_of;  // The head of the loop whose trips begin here.
  };

  // An alloca that is only loaded and stored whole, so that it can live in registers.
  struct Variable {
    size_t stores = 0;
    bool may_be_unset = false;  // When it is loaded.
  };

  std::vector<Block> blocks;  // In the order of the source.
  std::unordered_map<LLVMBasicBlockRef, size_t> numbers;
  std::unordered_map<Ir, Variable> variables;
  // Loads whose value may be needed after their variable has changed, as in `a[i++]`.
  std::unordered_set<Ir> outlasting_loads;
};

// The lanes of a loaded vector that the source reads: clang loads all for `v.x`, and for `v.x = 1`.
uint32_t WantedLanes(Ir load);
// Whether an element's address is accessed where it is computed: `&a[n]` is legal, `a[n]` is not.
bool IsAccessed(Ir pointer);
bool IsOnlyRead(Ir pointer);

}  // namespace clgauge::drive::sim
