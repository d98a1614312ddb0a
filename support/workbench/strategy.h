// Which configurations to try next: Bayesian optimisation. A Gaussian process models the speed over
// the space, and the picks are those that it may most reasonably hope to be the fastest.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <vector>

#include "support/workbench/space.h"

namespace clgauge::drive {

class Strategy {
 public:
  Strategy(const TuningSpace& space, uint64_t seed) : space_(space), random_(seed) {}

  // Unset for a configuration that failed.
  void Observe(size_t configuration, std::optional<double> nanoseconds);
  // Up to `count` that have not been observed, the most promising first; none once all have been.
  std::vector<size_t> Propose(size_t count);

 private:
  std::vector<size_t> Candidates();
  std::vector<size_t> Evidence();

  const TuningSpace& space_;
  std::mt19937_64 random_;
  std::map<size_t, std::optional<double>> observed_;
};

}  // namespace clgauge::drive
