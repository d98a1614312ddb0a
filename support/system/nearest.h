// Advice on a mistyped name.
#pragma once

#include <string>
#include <vector>

namespace clgauge {

// The name that `typed` most likely means, or "" if none is near. That is the first name with the
// fewest typos from `typed`, or the shortest name that contains `typed`.
std::string NearestName(const std::string& typed, const std::vector<std::string>& names);

}  // namespace clgauge
