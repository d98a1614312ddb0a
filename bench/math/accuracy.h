// From the device's results at every point of a grid, finds the function's largest error, and the
// sums that a timed launch must produce.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/math/grid.h"

namespace clgauge::math {

struct Accuracy {
  double max_ulp = 0;
  std::string note;  // For the row's label.
  Verifier sums;     // Checks a timed launch's output: the rows' sums, repeated.
};

// `results` has a bit pattern for each point. If a result's error exceeds the function's bound,
// this throws WrongOutput, or a Skip if the device does not advertise the type.
Accuracy Judge(const Session& session, const Builtin& builtin, const Grid& grid,
               const std::vector<uint64_t>& results);

}  // namespace clgauge::math
