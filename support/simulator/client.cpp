#include "support/simulator/client.h"

#include <utility>

#include "support/system/bounded_process.h"
#include "support/system/helper_program.h"

namespace clgauge::drive {
namespace {

// More than clang is given, and less than the worker.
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
  process_ = std::make_unique<WorkerProcess>(std::vector{program}, /*own_group=*/false);
  const std::string obstacle = Await().obstacle;
  return process_ ? obstacle : program + " does not start. Install the LLVM that it was built with";
}

PlannerReply PlannerClient::Await() {
  const bool in_time = process_->channel().Wait(kPatienceSeconds);
  const auto message = in_time ? process_->channel().Receive() : std::nullopt;
  if (message) return DecodePlannerReply(*message);
  const ProcessEnd end =
      std::exchange(process_, nullptr)->Stop(in_time ? WorkerProcess::kGraceSeconds : 0);
  return {.obstacle = in_time ? "this source: the planner ended with " + Describe(end)
                              : "this source: the planner ran out of time"};
}

PlannerReply PlannerClient::Ask(const PlannerRequest& request) {
  if (!process_) {
    if (std::string absence = Start(); !absence.empty())
      return {.obstacle = "this source: " + absence};
  }
  process_->channel().Send(Encode(request));  // If it has gone, there will be no answer.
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
