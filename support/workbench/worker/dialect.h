// Asks a driver which OpenCL C it speaks, so that clang reads a source as the driver will.
#pragma once

#include <map>
#include <set>
#include <string>

#include "support/opencl/context.h"
#include "support/simulator/messages.h"

namespace clgauge::drive {

// The macros that a source looks at and a driver may have set, or may have read differently.
std::set<std::string> MacrosToAsk(const SourceFile& source, const std::string& build_options);

class DialectProbe {
 public:
  explicit DialectProbe(const Context& context) : context_(context) {}

  // What the device says of itself, which takes no build.
  Dialect Stated() const;
  // And what its compiler says of its version and of `names`, if it will.
  Dialect Asked(std::set<std::string> names, const std::string& build_options);

 private:
  std::string RunProbe(const std::string& source, const std::string& options) const;

  const Context& context_;
  std::map<std::string, std::string> answers_;  // By the probe's options and source.
};

// How many work-items the driver puts in a sub-group of this kernel; 0 for a row of the group.
uint64_t SubGroupSize(const cl::Kernel& kernel, const Device& device);

}  // namespace clgauge::drive
