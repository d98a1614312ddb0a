// What is asked of the planner's program, and what it answers. It keeps nothing that it needs
// again, so a new one can take over at any request.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/job/source_file.h"
#include "support/simulator/code.h"

namespace clgauge::drive {

// The OpenCL C that a driver speaks.
struct Dialect {
  std::vector<std::string> extensions;  // And the features of OpenCL C 3.0.
  // Its predefined macros; with no value for one that it is known to lack.
  std::map<std::string, std::optional<std::string>> macros;
};

struct CompileJob {
  SourceFile source;
  std::string build_options;
  Dialect dialect;
  bool with_vendor_functions = false;  // Several times slower.
  bool only_flattens = false;
};

struct Compilation {
  enum Status { kCompiled, kRejected, kBeyondLimits };

  Status status = kCompiled;
  std::string log;  // clang's errors, or the limit.
  // The source with its includes in place, and its conditions as written; "" if that failed.
  std::string flattened;
  std::vector<std::string> included;
  std::string bitcode;
};

struct PlannerRequest {
  std::optional<CompileJob> job;  // Or else lower:
  std::string bitcode;
  std::string kernel;
};

struct PlannerReply {
  Compilation compilation;
  sim::Code code;
  std::string obstacle;  // Why there is no code. The first reply, unasked, says what is missing.
};

// Makes a compiler's messages count the following line as the first of `file`.
std::string LineDirective(const std::string& file);

std::string Encode(const PlannerRequest& request);
std::string Encode(const PlannerReply& reply);
PlannerRequest DecodePlannerRequest(const std::string& message);
PlannerReply DecodePlannerReply(const std::string& message);

}  // namespace clgauge::drive
