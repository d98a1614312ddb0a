// The count of a launch that is small enough to simulate whole.
#pragma once

#include <optional>
#include <vector>

#include "support/job/argument.h"
#include "support/job/work_count.h"
#include "support/simulator/code.h"

namespace clgauge::drive::count {

struct WholeCount {
  std::optional<WorkCount> work;
  bool is_too_long = false;  // Otherwise a launch without a count has faulted.
};

WholeCount CountWhole(const sim::Code& code, const LaunchSpec& launch,
                      const std::vector<Argument>& arguments);

}  // namespace clgauge::drive::count
