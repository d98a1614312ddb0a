// The launches that might end a misfit.
#pragma once

#include <optional>
#include <vector>

#include "support/planner/fit/misfit.h"

namespace clgauge::drive {

struct Mover {
  const LaunchProblem& problem;
  const std::vector<Knob>& knobs;
  const LaunchSpec& launch;
  const std::vector<double>& values;

  // The likeliest first.
  std::vector<LaunchSpec> ByScalars(const Misfit& misfit) const;
  std::vector<LaunchSpec> BySize(const Misfit& misfit, bool any_shape) const;

  // With another global and local size in one dimension, if the flags and the device allow it.
  std::optional<LaunchSpec> Resized(size_t d, double global, uint64_t local) const;
  // Sets the open knobs that hold `from` to `to`, since equal sizes tend to be one size.
  LaunchSpec Following(LaunchSpec moved, double from, double to) const;
};

}  // namespace clgauge::drive
