// Chooses wider ranges of inputs for checking a kernel against the reference.
//
// The planner fills buffers with small positive values, which are safe for most kernels but hide
// mistakes: on 0..1, a ReLU and a plain copy agree. In each function, `given` is the part of the
// launch that the user's flags set, and `plan` is the reference's plan.
#pragma once

#include <string>
#include <vector>

#include "support/workbench/protocol.h"

namespace clgauge::drive {

// Returns fills over the whole range of each 8-bit buffer. The launch must be planned again for
// them.
std::vector<ArgSpec> WholeByteFills(const LaunchSpec& given, const Reply& plan);

// Returns fills that go beyond 1, and below 0 for signed types, for the buffers whose values can
// change without a new plan.
std::vector<ArgSpec> WiderFills(const LaunchSpec& given, const Reply& plan);

// Describes the fills that the planner chose and their wider versions, as in "checked on a, b in
// 0..1 and -8..8, at in 2..15". Returns "" if the planner chose none.
std::string DescribeInputs(const LaunchSpec& given, const Reply& plan,
                           const std::vector<ArgSpec>& wider);

}  // namespace clgauge::drive
