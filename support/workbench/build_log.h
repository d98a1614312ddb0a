// The message of a build that failed: the driver's log, and perhaps clang's after it.
#pragma once

#include <string>
#include <string_view>

namespace clgauge::drive {

inline constexpr std::string_view kClangHeading = "\nAs clang reports it:\n";

// Without those of the driver's lines that clang repeats, with the source and a caret.
std::string WithEachErrorOnce(const std::string& message);

}  // namespace clgauge::drive
