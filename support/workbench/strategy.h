// Chooses which configurations to try next, by Bayesian optimisation.
//
// A tuning space can be too large to try in full. The first configurations are drawn at random.
// After that, a Gaussian process is fitted to the speeds seen so far, and predicts a mean and a
// variance for untried configurations. Those with the highest upper confidence bound are tried
// next, so the search visits both regions that look fast and regions of which little is known.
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

  // Records a configuration's time. `nanoseconds` is unset if the configuration failed.
  void Observe(size_t configuration, std::optional<double> nanoseconds);
  // Returns up to `count` untried configurations, the most promising first. Returns none once all
  // have been observed.
  std::vector<size_t> Propose(size_t count);

 private:
  std::vector<size_t> Candidates();
  std::vector<size_t> Evidence();

  const TuningSpace& space_;
  std::mt19937_64 random_;
  std::map<size_t, std::optional<double>> observed_;
};

}  // namespace clgauge::drive
