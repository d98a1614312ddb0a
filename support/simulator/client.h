// Talks to clgauge_planner. That is a separate program because it links LLVM, which would clash
// with a driver's own LLVM in one process.
#pragma once

#include <optional>
#include <string>

#include "support/simulator/messages.h"
#include "support/system/child_process.h"

namespace clgauge::drive {

// Starts the program when it is first needed, and again after it has failed.
class PlannerClient {
 public:
  // What must be installed for the planner to work, or "". Call the other members only if it is "".
  const std::string& Absence();

  Compilation Compile(const CompileJob& job);
  // Throws sim::Unsupported.
  sim::Code Lower(const std::string& bitcode, const std::string& kernel);

 private:
  std::string Start();
  PlannerReply Await();
  PlannerReply Ask(const PlannerRequest& request);

  std::optional<std::string> absence_;
  ChildProcess process_;
};

}  // namespace clgauge::drive
