#include "support/simulator/lowering/function_facts.h"

#include <algorithm>
#include <set>

namespace clgauge::drive::sim {
namespace {

constexpr uint32_t kAllLanes = ~0U;

// Finds the block at which each loop's body starts, from clang's names such as "for.cond" and
// "for.body".
void FindLoopBodies(std::vector<FunctionFacts::Block>& blocks) {
  const auto named = [&](size_t i, std::string_view part) {
    const std::string_view name = LLVMGetBasicBlockName(blocks[i].block);
    return (name.starts_with("for.") || name.starts_with("while.")) &&
           name.find(part) != std::string_view::npos;
  };
  for (size_t head = 0; head < blocks.size(); ++head) {
    if (!blocks[head].heads_loop) continue;
    size_t body = head;
    for (size_t i = head + 1; named(head, ".cond") && i < blocks.size(); ++i) {
      if (named(i, ".body") && !blocks[i].heads_loop) body = i;
      if (blocks[i].heads_loop || named(i, ".")) break;
    }
    blocks[body].body_of = head;
  }
}

// Whether an access covers a whole variable. clang loads and stores a 3-lane vector as 4 lanes.
bool IsWhole(LLVMTypeRef accessed, LLVMTypeRef declared) {
  if (accessed == declared) return true;
  return HasKind(accessed, LLVMVectorTypeKind) && HasKind(declared, LLVMVectorTypeKind) &&
         LLVMGetElementType(accessed) == LLVMGetElementType(declared) &&
         LLVMGetVectorSize(accessed) == 4 && LLVMGetVectorSize(declared) == 3;
}

bool FitsRegisters(Ir alloca) {
  LLVMTypeRef type = LLVMGetAllocatedType(alloca);
  const std::vector<Ir> users = UsersOf(alloca);
  return !IsAggregate(type) && IntegerIn(LLVMGetOperand(alloca, 0)) == 1 &&
         std::all_of(users.begin(), users.end(), [&](Ir user) {
           if (OpcodeOf(user) == LLVMLoad) return IsWhole(LLVMTypeOf(user), type);
           return OpcodeOf(user) == LLVMStore && LLVMGetOperand(user, 0) != alloca &&
                  IsWhole(LLVMTypeOf(LLVMGetOperand(user, 0)), type);
         });
}

// The register variable that `in` loads or stores, or null.
Ir VariableOf(const FunctionFacts& facts, Ir in) {
  const LLVMOpcode opcode = OpcodeOf(in);
  if (opcode != LLVMLoad && opcode != LLVMStore) return nullptr;
  Ir pointer = LLVMGetOperand(in, opcode == LLVMStore ? 1 : 0);
  return facts.variables.contains(pointer) ? pointer : nullptr;
}

void FindUnsetVariables(FunctionFacts& facts) {
  struct Blocks {
    std::set<size_t> storing;
    std::vector<size_t> needing;  // The blocks that need the value from an earlier block.
  };
  std::unordered_map<Ir, Blocks> uses;
  for (size_t i = 0; i < facts.blocks.size(); ++i) {
    for (Ir in : facts.blocks[i].instructions) {
      Ir variable = VariableOf(facts, in);
      if (variable == nullptr) continue;
      Blocks& use = uses[variable];
      if (OpcodeOf(in) == LLVMStore) {
        ++facts.variables[variable].stores;
        use.storing.insert(i);
      } else if (!use.storing.contains(i)) {
        use.needing.push_back(i);
      }
    }
  }
  for (auto& [variable, use] : uses) {
    bool& unset = facts.variables[variable].may_be_unset;
    while (!use.needing.empty() && !unset) {
      const size_t block = use.needing.back();
      use.needing.pop_back();
      unset = block == 0;
      for (const size_t before : facts.blocks[block].predecessors) {
        if (use.storing.insert(before).second) use.needing.push_back(before);
      }
    }
  }
}

// Whether the opcode's result always gets new registers, and never reuses an operand's.
bool ComputesAfresh(LLVMOpcode opcode) {
  return (opcode >= LLVMAdd && opcode <= LLVMXor) || opcode == LLVMLoad || opcode == LLVMICmp ||
         opcode == LLVMFCmp;
}

void FindOutlastingLoads(FunctionFacts& facts, const std::vector<Ir>& instructions) {
  // For each instruction, the last position at which its operands' registers are still needed.
  std::unordered_map<Ir, size_t> held_until;
  std::unordered_map<Ir, size_t> next_store;
  for (size_t i = instructions.size(); i-- > 0;) {
    Ir in = instructions[i];
    size_t last_use = i;
    for (Ir user : UsersOf(in)) {
      const auto found = held_until.find(user);
      last_use = std::max(last_use, found != held_until.end() ? found->second : SIZE_MAX);
    }
    held_until[in] = ComputesAfresh(OpcodeOf(in)) ? i : last_use;
    Ir variable = VariableOf(facts, in);
    if (variable == nullptr) continue;
    if (OpcodeOf(in) == LLVMStore) {
      next_store[variable] = i;
    } else if (const auto store = next_store.find(variable);
               store != next_store.end()
                   ? store->second < last_use
                   : last_use == SIZE_MAX && facts.variables[variable].stores > 1) {
      facts.outlasting_loads.insert(in);
    }
  }
}

// Whether `user` replaces some lanes of a loaded vector that is then stored back, as in `v.x = 1`.
bool SetsLanes(Ir load, Ir user) {
  Ir store = LLVMGetNextInstruction(user);
  if (store == nullptr || OpcodeOf(store) != LLVMStore || LLVMGetOperand(store, 0) != user ||
      LLVMGetOperand(store, 1) != LLVMGetOperand(load, 0) || LLVMGetOperand(user, 0) != load ||
      UsersOf(user).size() != 1) {
    return false;
  }
  if (OpcodeOf(user) == LLVMInsertElement) return IntegerIn(LLVMGetOperand(user, 2)).has_value();
  if (OpcodeOf(user) != LLVMShuffleVector) return false;
  for (int i = 0; i < ShapeOf(user).lanes; ++i) {
    const int from = LLVMGetMaskValue(user, i);
    if (from != i && from < ShapeOf(load).lanes) return false;
  }
  return true;
}

uint32_t LanesUsed(Ir vector) {
  const int count = ShapeOf(vector).lanes;
  uint32_t used = 0;
  for (Ir user : UsersOf(vector)) {
    if (OpcodeOf(user) == LLVMExtractElement) {
      const std::optional<uint64_t> lane = IntegerIn(LLVMGetOperand(user, 1));
      used |= lane ? 1U << *lane % 32 : kAllLanes;
    } else if (OpcodeOf(user) == LLVMShuffleVector && LLVMGetOperand(user, 1) != vector) {
      const uint32_t wanted = LanesUsed(user);
      for (int i = 0; i < ShapeOf(user).lanes; ++i) {
        const int from = LLVMGetMaskValue(user, i);
        if ((wanted >> i % 32 & 1) != 0 && from >= 0 && from < count) used |= 1U << from % 32;
      }
    } else {
      return kAllLanes;
    }
  }
  return used;
}

}  // namespace

FunctionFacts::FunctionFacts(Ir function) {
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block != nullptr;
       block = LLVMGetNextBasicBlock(block)) {
    numbers[block] = blocks.size();
    blocks.push_back({block, InstructionsOf(block)});
  }
  for (size_t i = 0; i < blocks.size(); ++i) {
    Ir last = blocks[i].instructions.back();
    for (unsigned n = 0; n < LLVMGetNumSuccessors(last); ++n) {
      const size_t next = numbers[LLVMGetSuccessor(last, n)];
      blocks[next].predecessors.push_back(i);
      blocks[next].heads_loop |= next <= i;
    }
  }
  FindLoopBodies(blocks);
  for (Ir in : blocks[0].instructions) {
    if (OpcodeOf(in) == LLVMAlloca && FitsRegisters(in)) variables[in] = {};
  }
  FindUnsetVariables(*this);
  for (const Block& block : blocks) FindOutlastingLoads(*this, block.instructions);
}

uint32_t WantedLanes(Ir load) {
  if (!HasKind(LLVMTypeOf(load), LLVMVectorTypeKind)) return kAllLanes;
  const std::vector<Ir> users = UsersOf(load);
  return users.size() == 1 && SetsLanes(load, users[0]) ? 0 : LanesUsed(load);
}

bool IsAccessed(Ir pointer) {
  const std::vector<Ir> users = UsersOf(pointer);
  return std::any_of(users.begin(), users.end(), [&](Ir user) {
    switch (OpcodeOf(user)) {
      case LLVMLoad:
        return true;
      case LLVMStore:
        return LLVMGetOperand(user, 1) == pointer;
      case LLVMGetElementPtr:  // Follow a member or an inner array, but not pointer arithmetic.
        return LLVMGetNumOperands(user) > 2 && IsAccessed(user);
      case LLVMCall:
        return CalleeOf(user).starts_with("llvm.memcpy");
      default:
        return false;
    }
  });
}

bool IsOnlyRead(Ir pointer) {
  const std::vector<Ir> users = UsersOf(pointer);
  return std::all_of(users.begin(), users.end(), [&](Ir user) {
    if (OpcodeOf(user) == LLVMGetElementPtr) return IsOnlyRead(user);
    if (OpcodeOf(user) != LLVMCall) return OpcodeOf(user) == LLVMLoad;
    if (CalleeOf(user).starts_with("llvm.memcpy")) return LLVMGetOperand(user, 0) != pointer;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(user); ++i) {
      if (LLVMGetOperand(user, i) != pointer) continue;
      if (CalleeOf(user).empty() || ByValueType(LLVMGetCalledValue(user), i) == nullptr)
        return false;
    }
    return true;
  });
}

}  // namespace clgauge::drive::sim
