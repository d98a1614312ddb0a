// Tidies the message of a failed build. The message holds the driver's build log, which may be
// followed by kClangHeading and clang's own errors.
#pragma once

#include <string>
#include <string_view>

namespace clgauge::drive {

inline constexpr std::string_view kClangHeading = "\nAs clang reports it:\n";

// Removes each line of the driver's log that clang's errors repeat. clang's version is the one
// kept, since it shows the source line and a caret.
std::string WithEachErrorOnce(const std::string& message);

}  // namespace clgauge::drive
