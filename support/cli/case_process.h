// The process that loads the drivers and runs the cases. The supervisor starts it, and outlives it.
#pragma once

#include <string>
#include <vector>

#include "support/cli/options.h"

namespace clgauge {

// As the first argument, makes the program a case process. The user's arguments follow it.
inline constexpr const char* kCaseProcessFlag = "--case-process";

// `arguments` are the program's, without that flag.
[[noreturn]] void ServeSupervisor(const std::vector<std::string>& arguments, Program program);

}  // namespace clgauge
