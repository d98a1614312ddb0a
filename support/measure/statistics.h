// Summaries of a non-empty list of values.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace clgauge {

inline double Median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

inline double Mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

inline double Least(const std::vector<double>& values) {
  return *std::min_element(values.begin(), values.end());
}

// The median absolute deviation / the median, scaled so that for a normal distribution it equals
// the coefficient of variation. One disturbed sample does not change it.
inline double RelativeSpread(std::vector<double> values) {
  const double median = Median(values);
  for (double& value : values) value = std::abs(value - median);
  return 1.4826 * Median(values) / median;
}

}  // namespace clgauge
