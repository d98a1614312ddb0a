// The planner's fills are mild, so that any kernel survives them. A check needs harsher ones.
// In each function `given` is what the user's flags settle, and `plan` is the reference's.
#pragma once

#include <string>
#include <vector>

#include "support/workbench/protocol.h"

namespace clgauge::drive {

// Every value, for the buffers of 8-bit data. The launch must be planned anew for these.
std::vector<ArgSpec> WholeByteFills(const LaunchSpec& given, const Reply& plan);

// Fills of both signs and beyond 1, for the buffers that can take them under the same launch.
std::vector<ArgSpec> WiderFills(const LaunchSpec& given, const Reply& plan);

// "checked on a, b in 0..1 and -8..8, at in 2..15", of the inputs that the planner chose; or "".
std::string DescribeInputs(const LaunchSpec& given, const Reply& plan,
                           const std::vector<ArgSpec>& wider);

}  // namespace clgauge::drive
