// Which defines can change a kernel, so that one is not tuned over those of its neighbours. Judged
// from the text, which shows every branch of an #if. Any doubt counts as yes.
#pragma once

#include <set>
#include <string>

namespace clgauge::drive {

// The words of the kernel, and of the functions and macros that it may use. `text` has its
// includes.
std::set<std::string> WordsThatReach(const std::string& text, const std::string& kernel);

// Whether the text defines the macro outside any #if, so that a -D option could not change it.
bool DefinesAlways(const std::string& text, const std::string& macro);

}  // namespace clgauge::drive
