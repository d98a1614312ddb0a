#include "support/workbench/strategy.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace clgauge::drive {
namespace {

// The most untried configurations that a round ranks, and the most observations that it fits. These
// limits bound a round's time and memory, however large the space and long the search.
constexpr size_t kMostCandidates = 4096;
constexpr size_t kMostEvidence = 200;
constexpr size_t kRandomStarts = 8;
constexpr double kLengthScale = 3;
constexpr double kNoiseVariance = 0.01;
// How many standard deviations the upper confidence bound lies above the mean.
constexpr double kOptimism = 1.25;

// The posterior mean and variance at a fixed set of points, updated one observation at a time.
class GaussianProcess {
 public:
  explicit GaussianProcess(std::vector<std::vector<double>> points)
      : points_(std::move(points)), means_(points_.size()), variances_(points_.size(), 1) {}

  double mean(size_t point) const { return means_[point]; }

  void Condition(size_t point, double score) {
    std::vector<double> column(points_.size());
    for (size_t i = 0; i < column.size(); ++i) column[i] = Correlation(points_[i], points_[point]);
    for (const std::vector<double>& earlier : columns_) {
      for (size_t i = 0; i < column.size(); ++i) column[i] -= earlier[i] * earlier[point];
    }
    const double deviation = std::sqrt(variances_[point] + kNoiseVariance);
    const double surprise = (score - means_[point]) / deviation;
    for (size_t i = 0; i < column.size(); ++i) {
      column[i] /= deviation;
      means_[i] += column[i] * surprise;
      variances_[i] = std::max(variances_[i] - column[i] * column[i], 1e-9);
    }
    columns_.push_back(std::move(column));
  }

  double UpperBound(size_t point) const {
    return means_[point] + kOptimism * std::sqrt(variances_[point]);
  }

 private:
  // The correlation is deliberately not smooth, and is a product of one factor for each define: a
  // kernel's speed has cliffs, and a value that suits one configuration often suits others. A
  // Matérn covariance needed a third more trials on a GEMM.
  static double Correlation(const std::vector<double>& a, const std::vector<double>& b) {
    double distance = 0;
    for (size_t i = 0; i < a.size(); ++i) distance += std::sqrt(std::abs(a[i] - b[i]));
    return std::exp(-distance / kLengthScale);
  }

  std::vector<std::vector<double>> points_;
  std::vector<double> means_;
  std::vector<double> variances_;
  // The columns of the Cholesky factor, each extended over all the points.
  std::vector<std::vector<double>> columns_;
};

// Shifts and scales the scores to a mean of 0 and a variance of 1, as the model expects.
void Standardise(std::vector<double>& scores) {
  const auto count = static_cast<double>(scores.size());
  const double mean = std::accumulate(scores.begin(), scores.end(), 0.0) / count;
  for (double& score : scores) score -= mean;
  const double spread =
      std::sqrt(std::inner_product(scores.begin(), scores.end(), scores.begin(), 0.0) / count);
  for (double& score : scores) score = spread > 0 ? score / spread : 0;
}

}  // namespace

void Strategy::Observe(size_t configuration, std::optional<double> nanoseconds) {
  observed_[configuration] = nanoseconds;
}

std::vector<size_t> Strategy::Candidates() {
  std::vector<size_t> candidates;
  if (space_.size() <= observed_.size() + 2 * kMostCandidates) {
    for (size_t i = 0; i < space_.size(); ++i) {
      if (!observed_.contains(i)) candidates.push_back(i);
    }
  } else {
    std::set<size_t> drawn;
    while (drawn.size() < kMostCandidates) {
      if (const size_t i = random_() % space_.size(); !observed_.contains(i)) drawn.insert(i);
    }
    candidates.assign(drawn.begin(), drawn.end());
  }
  std::shuffle(candidates.begin(), candidates.end(), random_);
  candidates.resize(std::min(candidates.size(), kMostCandidates));
  return candidates;
}

// Chooses the observations to fit. If there are more than kMostEvidence, half of those chosen are
// the fastest, and half are a random sample of the rest.
std::vector<size_t> Strategy::Evidence() {
  std::vector<size_t> evidence;
  evidence.reserve(observed_.size());
  for (const auto& [configuration, time] : observed_) evidence.push_back(configuration);
  if (evidence.size() <= kMostEvidence) return evidence;
  std::stable_sort(evidence.begin(), evidence.end(), [&](size_t a, size_t b) {
    return observed_.at(a).value_or(INFINITY) < observed_.at(b).value_or(INFINITY);
  });
  std::shuffle(evidence.begin() + kMostEvidence / 2, evidence.end(), random_);
  evidence.resize(kMostEvidence);
  return evidence;
}

std::vector<size_t> Strategy::Propose(size_t count) {
  std::vector<size_t> candidates = Candidates();
  count = std::min(count, candidates.size());
  if (observed_.size() < kRandomStarts) {
    candidates.resize(count);
    return candidates;
  }
  const std::vector<size_t> evidence = Evidence();
  std::vector<std::vector<double>> points;
  std::vector<double> scores;
  points.reserve(candidates.size() + evidence.size());
  for (const size_t candidate : candidates) points.push_back(space_.Position(candidate));
  for (const size_t known : evidence) {
    points.push_back(space_.Position(known));
    // The score is speed, not time, so very slow configurations all score near 0 and a failure is
    // 0.
    scores.push_back(1 / observed_.at(known).value_or(INFINITY));
  }
  Standardise(scores);
  GaussianProcess belief(std::move(points));
  for (size_t i = 0; i < scores.size(); ++i) belief.Condition(candidates.size() + i, scores[i]);

  std::vector<size_t> open(candidates.size());
  std::iota(open.begin(), open.end(), 0);
  std::vector<size_t> picks;
  while (picks.size() < count) {
    const auto pick = std::max_element(open.begin(), open.end(), [&](size_t a, size_t b) {
      return belief.UpperBound(a) < belief.UpperBound(b);
    });
    picks.push_back(candidates[*pick]);
    // Treat the pick's predicted score as observed. That lowers the variance near the pick, so that
    // the round's next pick lies elsewhere.
    belief.Condition(*pick, belief.mean(*pick));
    open.erase(pick);
  }
  return picks;
}

}  // namespace clgauge::drive
