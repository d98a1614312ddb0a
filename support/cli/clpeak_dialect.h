// The Python clpeak's names for the peak cases, and its CSV.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/cli/values.h"
#include "support/report/format.h"

namespace clgauge {

struct ClpeakCase {
  std::string kernel;  // "f32"
  int width = 1;
};

std::vector<std::string> ClpeakKernels();
std::vector<std::string> ParseClpeakKernels(const FlagValue& value);
// Unset for a case that clpeak has no name for.
std::optional<ClpeakCase> AsClpeakCase(const std::string& case_name);
std::unique_ptr<Format> MakeClpeakCsvFormat();

}  // namespace clgauge
