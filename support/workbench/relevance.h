// Finds which defines can affect a kernel, so that the kernel is not tuned over defines that only
// other kernels in its file use. For example, `naive` is not tuned over TILE if only `tiled`
// mentions TILE.
//
// The analysis reads the text before preprocessing, so it sees every branch of an #if. When in
// doubt, it assumes that a define affects the kernel.
#pragma once

#include <set>
#include <string>

namespace clgauge::drive {

// Returns the words in the kernel, in the functions and macros that the kernel may use, and in the
// code outside any function. `text` must contain the source's headers too.
std::set<std::string> WordsThatReach(const std::string& text, const std::string& kernel);

// Whether the text defines the macro outside any #if, so that a -D option could not change it.
bool DefinesAlways(const std::string& text, const std::string& macro);

}  // namespace clgauge::drive
