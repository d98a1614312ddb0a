#include "support/workbench/build_log.h"

#include <algorithm>
#include <vector>

#include "support/system/text.h"

namespace clgauge::drive {
namespace {

// Returns the end of a diagnostic, from its last ": " on. This skips the location and the severity,
// which drivers print in either order.
std::string_view ComplaintIn(std::string_view line) {
  const size_t colon = line.rfind(": ");
  return colon == std::string_view::npos ? "" : line.substr(colon);
}

}  // namespace

std::string WithEachErrorOnce(const std::string& message) {
  const size_t heading = message.find(kClangHeading);
  if (heading == std::string::npos) return message;
  const std::string clang_log = message.substr(heading + kClangHeading.size());
  const std::vector<std::string> clang_lines = SplitList(clang_log, '\n');
  std::string kept;
  bool has_own_errors = false;
  for (const std::string& line : SplitList(message.substr(0, heading), '\n')) {
    const std::string_view complaint = ComplaintIn(line);
    const auto repeats = [&](const std::string& other) { return other.ends_with(complaint); };
    if (!complaint.empty() && std::any_of(clang_lines.begin(), clang_lines.end(), repeats))
      continue;
    has_own_errors |= !complaint.empty();
    kept += line + "\n";
  }
  return kept + std::string(has_own_errors ? kClangHeading.substr(1) : "") + clang_log;
}

}  // namespace clgauge::drive
