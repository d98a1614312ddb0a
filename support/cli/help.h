// What tells a user how to call the program: the opening of --help, and advice on a wrong word.
#pragma once

#include <string>

#include "support/cli/options.h"

namespace clgauge {

// Examples and the families. It registers the late cases, so no run can follow it.
std::string HelpOpening(const Options& options);

// The flag that `name` may stand for, or "". Neither has its dashes.
std::string NearestFlag(const CLI::App& app, const std::string& name);
// The message for the words that `app` could not parse.
std::string ComplaintAboutExtras(const CLI::App& app);
// `message`, and if it starts with a flag that is easily taken for another, how the two differ.
std::string WithAdviceOnFlag(const std::string& message);

// For a filter that matches nothing: the nearest that does, or "".
std::string NearestFilter(const std::string& filter);
// The first parts of all the cases' names, in the order in which they run.
std::vector<std::string> FamilyNames();

}  // namespace clgauge
