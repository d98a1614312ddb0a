// Talks to the planner's program. It holds our LLVM, which must not meet a driver's.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "support/simulator/messages.h"
#include "support/system/worker_process.h"

namespace clgauge::drive {

// Starts the program when it is first needed, and again after it has failed.
class PlannerClient {
 public:
  // What is missing and how to get it, or "". The other members need "".
  const std::string& Absence();

  Compilation Compile(const CompileJob& job);
  // Throws sim::Unsupported.
  sim::Code Lower(const std::string& bitcode, const std::string& kernel);

 private:
  std::string Start();
  PlannerReply Await();
  PlannerReply Ask(const PlannerRequest& request);

  std::optional<std::string> absence_;
  std::unique_ptr<WorkerProcess> process_;
};

}  // namespace clgauge::drive
