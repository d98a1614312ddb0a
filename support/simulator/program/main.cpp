// clgauge_planner: compiles users' sources with clang, and lowers their kernels for the simulator.
#include <exception>
#include <memory>
#include <utility>

#include "support/simulator/lowering/module.h"
#include "support/simulator/messages.h"
#include "support/simulator/program/clang.h"
#include "support/system/child_process.h"
#include "support/system/log.h"

namespace clgauge::drive {
namespace {

class PlannerServer {
 public:
  PlannerReply Answer(PlannerRequest request) {
    try {
      if (request.job) return {.compilation = CompileWithClang(*request.job)};
      if (!module_ || request.bitcode != bitcode_) {
        module_ = std::make_unique<sim::Module>(request.bitcode);
        bitcode_ = std::move(request.bitcode);
      }
      return {.code = module_->Lower(request.kernel)};
    } catch (const sim::Unsupported& error) {
      return {.obstacle = error.what()};
    } catch (const std::exception& error) {
      return {.obstacle = std::string("this source: ") + error.what()};
    }
  }

 private:
  std::string bitcode_;
  std::unique_ptr<sim::Module> module_;
};

int Serve() {
  const Channel parent = Channel::ToParent();
  if (!parent.Send(PlannerReply{.obstacle = AbsenceOfClang()})) {
    Log("clgauge_planner is started by bench_all and bench_drive, for --srcs\n");
    return 2;
  }
  PlannerServer server;
  while (auto request = parent.Receive<PlannerRequest>()) {
    parent.Send(server.Answer(std::move(*request)));
  }
  return 0;
}

}  // namespace
}  // namespace clgauge::drive

int main() { return clgauge::drive::Serve(); }
