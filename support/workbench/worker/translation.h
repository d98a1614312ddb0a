// What becomes of a source before the driver sees it.
#pragma once

#include <cstdint>
#include <string>

#include "support/simulator/client.h"
#include "support/workbench/worker/dialect.h"

namespace clgauge::drive {

struct Translation {
  std::string text;  // For the driver.
  std::string build_options;
  uint64_t digest = 0;  // Of the source and its includes.
  std::string bitcode;
  std::string errors;  // clang's, if that is why there is no bitcode.
};

// Throws KernelFailure for a source that is beyond the limits: no driver has any.
Translation Translate(const SourceFile& source, const std::string& build_options,
                      PlannerClient& planner, DialectProbe& probe);

}  // namespace clgauge::drive
