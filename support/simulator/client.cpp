#include "support/simulator/client.h"

#include <utility>

#include "support/system/helper_program.h"
#include "support/system/process.h"

namespace clgauge::drive {
namespace {

// Longer than the time limits on clang, and shorter than the one on the worker that is waiting
// here.
constexpr double kPatienceSeconds = 100;

}  // namespace

const std::string& PlannerClient::Absence() {
  if (!absence_) absence_ = Start();
  return *absence_;
}

std::string PlannerClient::Start() {
  const std::string named = EnvironmentValue("CLGAUGE_PLANNER");
  const std::string program =
      named.empty() ? FindHelperProgram("clgauge_planner") : FirstProgram({named});
  if (program.empty()) {
    return (named.empty() ? "clgauge_planner" : named) +
           " is missing. Install clang and LLVM's headers, release 16 or later (Debian: "
           "clang-19 and llvm-19-dev), and build again";
  }
  process_.Start({program});
  const std::string obstacle = Await().obstacle;
  return process_.IsRunning()
             ? obstacle
             : program + " does not start. Install the LLVM that it was built with";
}

PlannerReply PlannerClient::Await() {
  Timeout timeout{.relaxed_seconds = kPatienceSeconds};
  if (auto reply = process_.Receive<PlannerReply>(timeout)) return std::move(*reply);
  if (process_.end().timed_out) return {.obstacle = "this source: the planner ran out of time"};
  return {.obstacle = "this source: the planner ended with " + Describe(process_.end())};
}

PlannerReply PlannerClient::Ask(const PlannerRequest& request) {
  if (!process_.IsRunning()) {
    if (std::string absence = Start(); !absence.empty())
      return {.obstacle = "this source: " + absence};
  }
  process_.Send(request);
  return Await();
}

Compilation PlannerClient::Compile(const CompileJob& job) {
  PlannerReply reply = Ask({.job = job});
  if (!reply.obstacle.empty())
    return {Compilation::kRejected, "error: the planner cannot compile " + reply.obstacle};
  return std::move(reply.compilation);
}

sim::Code PlannerClient::Lower(const std::string& bitcode, const std::string& kernel) {
  PlannerReply reply = Ask({.bitcode = bitcode, .kernel = kernel});
  if (!reply.obstacle.empty()) throw sim::Unsupported(reply.obstacle);
  return std::move(reply.code);
}

}  // namespace clgauge::drive
