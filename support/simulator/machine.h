// Interprets a launch on the host, with every memory access checked, so that a bad launch does no
// harm.
//
// Work-items run one at a time. In a kernel with barriers, each work-item of a group runs to its
// next barrier before any goes further. A whole launch is often too slow to interpret, so the
// caller chooses a Scope and a limit on the number of steps. A step is about one instruction.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "support/job/argument.h"
#include "support/simulator/code.h"
#include "support/simulator/trace.h"

namespace clgauge::drive::sim {

enum class Scope {
  kSample,      // A few work-items or work-groups, including the first and the last.
  kAlone,       // A few work-items, each without its group, so local memory is meaningless.
  kCorners,     // The groups at the corners of the launch.
  kEverything,  // Every group, the corners first.
  // Every group, in an order that samples the launch evenly even if the step limit ends it early.
  kScattered,
};

// The launch's local size must divide its global size.
Trace Simulate(const Code& code, const LaunchSpec& launch, const std::vector<Argument>& arguments,
               Scope scope, uint64_t step_limit);

class Observer {
 public:
  virtual ~Observer() = default;
  // Called before each instruction runs. `registers` may be indexed by any Register, including the
  // negative ones that name constants.
  virtual void Before(const Instruction& in, const Word* registers) = 0;
};

// Runs one work-item without its group, ignoring barriers. `id` may lie outside the launch.
Trace SimulateItem(const Code& code, const LaunchSpec& launch,
                   const std::vector<Argument>& arguments, const std::array<uint64_t, 3>& id,
                   uint64_t step_limit, Observer* observer = nullptr);

// Runs every group, as Scope::kEverything does, and shows each instruction to `observer`.
Trace SimulateObserved(const Code& code, const LaunchSpec& launch,
                       const std::vector<Argument>& arguments, uint64_t step_limit,
                       Observer& observer);

// An Accessor executes one instruction from kLoad to kQuery. It is for callers that interpret the
// arithmetic and the control flow themselves.
struct WorkItem;
using Accessor = std::function<void(WorkItem& item, const Instruction& in, Word* registers)>;
Accessor MakeAccessor(const Code& code, const LaunchSpec& launch,
                      const std::vector<Argument>& arguments);

}  // namespace clgauge::drive::sim
