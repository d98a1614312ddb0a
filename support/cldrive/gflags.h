// The command-line dialect of gflags, which cldrive's users type, on CLI11. Ours are the parts that
// CLI11 lacks: single dashes before long names, and flags read in place from files and variables.
#pragma once

#include <string>
#include <vector>

#include "support/workbench/shared_flags.h"

namespace clgauge::drive {

struct GflagsExtras {
  std::vector<std::string> positional;  // The words that are not flags, up to any "--".
  std::vector<std::string> flag_files;
};

// Calls `take` for each use of a flag, in order. Knows --flagfile, --fromenv, --tryfromenv and
// --undefok. Throws UsageError.
GflagsExtras ParseGflags(const std::vector<FlagSpec>& flags, const std::vector<std::string>& words);

std::string DescribeGflags(const std::vector<FlagSpec>& flags);

// Decimal or 0x, and within 32 bits.
int32_t ParseGflagsInteger(const FlagValue& value);

}  // namespace clgauge::drive
