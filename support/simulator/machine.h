// Runs a launch on the host, one work-item at a time, where no access can do harm.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "support/job/argument.h"
#include "support/simulator/code.h"
#include "support/simulator/trace.h"

namespace clgauge::drive::sim {

enum class Scope {
  kSample,      // A few work-items or groups, the corners of the launch among them.
  kAlone,       // A few work-items, each without its group, so that local memory means nothing.
  kCorners,     // The groups at the corners of the launch.
  kEverything,  // Every group, the corners first.
  kScattered,  // Every group, in an order that covers the launch evenly wherever the steps run out.
};

// The launch's local size must divide its global size.
Trace Simulate(const Code& code, const LaunchSpec& launch, const std::vector<Argument>& arguments,
               Scope scope, uint64_t step_limit);

class Observer {
 public:
  virtual ~Observer() = default;
  // Called before each instruction runs. Any Register indexes `registers`.
  virtual void Before(const Instruction& in, const Word* registers) = 0;
};

// Runs one work-item through its barriers without its group. It may lie beyond the launch.
Trace SimulateItem(const Code& code, const LaunchSpec& launch,
                   const std::vector<Argument>& arguments, const std::array<uint64_t, 3>& id,
                   uint64_t step_limit, Observer* observer = nullptr);

// Runs every group, as Scope::kEverything does.
Trace SimulateObserved(const Code& code, const LaunchSpec& launch,
                       const std::vector<Argument>& arguments, uint64_t step_limit,
                       Observer& observer);

// Carries out one instruction from kLoad to kQuery, for a caller that steers a work-item itself.
struct WorkItem;
using Accessor = std::function<void(WorkItem& item, const Instruction& in, Word* registers)>;
Accessor MakeAccessor(const Code& code, const LaunchSpec& launch,
                      const std::vector<Argument>& arguments);

}  // namespace clgauge::drive::sim
