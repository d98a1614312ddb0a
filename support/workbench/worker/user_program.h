// A user's source, built by the driver and read by the simulator.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/opencl/context.h"
#include "support/planner/search/problem.h"
#include "support/workbench/worker/translation.h"

namespace clgauge::drive {

class UserProgram {
 public:
  // Throws KernelFailure with the build log.
  UserProgram(const Context& context, Translation translation, PlannerClient& planner);

  uint64_t digest() const { return translation_.digest; }

  // The kernels' signatures, in the order in which the driver lists them.
  const std::vector<Signature>& signatures() const { return signatures_; }
  bool HasKernel(const std::string& name) const { return driver_names_.contains(name); }
  cl::Kernel NewKernel(const std::string& name) const {
    return {program_, driver_names_.at(name).c_str()};
  }
  // Returns the kernel's signature and simulator code. The reference is valid until the next call.
  const KernelModel& Model(const std::string& name);

 private:
  cl::Program BuildText(const std::string& text) const;
  sim::Code Lower(const std::string& name);
  void ResolveTypes();
  std::map<std::string, ElementType> ProbeTypes(const std::vector<std::string>& names) const;

  const Context& context_;
  Translation translation_;
  PlannerClient& planner_;
  cl::Program program_;
  std::vector<Signature> signatures_;
  std::map<std::string, std::string> driver_names_;
  KernelModel model_;  // Caches the latest result of Model().
};

}  // namespace clgauge::drive
