#include "support/planner/count/loops.h"

#include <algorithm>
#include <map>
#include <set>

namespace clgauge::drive::count {
namespace {

using sim::Op;
using Registers = std::set<sim::Register>;

bool Jumps(Op op) { return op >= Op::kJump && op <= Op::kJumpUnlessZero; }

bool HasResult(Op op) {
  return op <= Op::kLoad || (op >= Op::kTexel && op <= Op::kQuery) || op == Op::kAcrossGroup ||
         op == Op::kAcrossSubGroup;
}

// The registers on which the branches of some instructions depend, and perhaps their addresses.
class Needs {
 public:
  Needs(const sim::Code& code, size_t first, size_t last, bool with_addresses)
      : with_addresses_(with_addresses), at_targets_{{first, {}}} {
    for (bool grew = true; grew;) {
      const auto before = at_targets_;
      needed_.clear();
      for (size_t i = last + 1; i-- > first;) {
        PassBack(code.instructions[i]);
        if (const auto found = at_targets_.find(i); found != at_targets_.end()) {
          found->second = needed_;
        }
      }
      grew = before != at_targets_;
    }
  }

  const Registers& At(size_t target) { return at_targets_[target]; }
  bool are_all_in_registers() const { return are_all_in_registers_; }

 private:
  void Need(sim::Register r) {
    if (r >= 0) needed_.insert(r);
  }

  void PassBack(const sim::Instruction& in) {
    if (in.op == Op::kJump || in.op == Op::kStop) needed_.clear();
    if (Jumps(in.op)) {
      const Registers& there = At(in.immediate);
      needed_.insert(there.begin(), there.end());
      Need(in.a);
    }
    if (HasResult(in.op) && needed_.erase(in.result) != 0) {
      are_all_in_registers_ &= in.op <= Op::kAdvance;
      for (const sim::Register r : {in.a, in.b, in.c}) Need(r);
      if (in.op == Op::kTexel) needed_.insert({in.b + 1, in.b + 2});
    }
    if (with_addresses_ && in.op >= Op::kLoad && in.op <= Op::kCopy) Need(in.a);
    if (with_addresses_ && in.op == Op::kCopy) Need(in.b);
  }

  bool with_addresses_;
  bool are_all_in_registers_ = true;
  Registers needed_;
  std::map<size_t, Registers> at_targets_;
};

void DescribeLoop(const sim::Code& code, Needs& overall, Loop& loop) {
  Registers written;
  Registers needed_after = overall.At(loop.last + 1);
  for (size_t i = loop.head; i <= loop.last; ++i) {
    const sim::Instruction& in = code.instructions[i];
    const auto target = static_cast<size_t>(in.immediate);
    if (HasResult(in.op)) written.insert(in.result);
    if (!Jumps(in.op) || (target >= loop.head && target <= loop.last)) continue;
    ++loop.exits;
    needed_after.insert(overall.At(target).begin(), overall.At(target).end());
  }
  if (code.instructions[loop.last].op != Op::kJump) ++loop.exits;
  Needs own(code, loop.head, loop.last, false);
  loop.deciding.assign(own.At(loop.head).begin(), own.At(loop.head).end());
  loop.written.assign(written.begin(), written.end());
  loop.is_self_contained = own.are_all_in_registers();
  for (const sim::Register r : written) {
    if (overall.At(loop.head).contains(r)) loop.carried.push_back(r);
    loop.is_self_contained &= !needed_after.contains(r);
  }
}

}  // namespace

std::vector<Loop> FindLoops(const sim::Code& code) {
  std::vector<Loop> loops(code.loop_count);
  if (loops.empty()) return loops;
  for (size_t i = 0; i < code.instructions.size(); ++i) {
    const sim::Instruction& in = code.instructions[i];
    if (in.op == Op::kLoopEntry)
      loops[in.immediate] = {.head = i + 1, .body = i + 1, .last = i + 1};
    if (in.op == Op::kLoopTrip) loops[in.immediate].body = i;
    if (!Jumps(in.op) || in.immediate == 0) continue;
    const sim::Instruction& before = code.instructions[in.immediate - 1];
    if (before.op == Op::kLoopEntry) loops[before.immediate].last = i;
  }
  Needs overall(code, 0, code.instructions.size() - 1, true);
  for (Loop& loop : loops) {
    if (loop.head != 0) DescribeLoop(code, overall, loop);
  }
  return loops;
}

}  // namespace clgauge::drive::count
