// Rows as Google Benchmark has them: one a repetition, then the aggregates of a case.
#pragma once

#include <string>
#include <vector>

#include "support/measure/result.h"

namespace clgauge {

struct Row : Result {
  std::string aggregate;  // "mean", "median", "stddev" or "cv"; empty for a repetition.
  size_t iterations = 1;

  std::string RunName() const { return name + "/manual_time"; }
  std::string FullName() const { return RunName() + (aggregate.empty() ? "" : "_" + aggregate); }
  // The times of a cv row are fractions, which no unit applies to.
  bool IsRatio() const { return aggregate == "cv"; }
};

// None unless at least two repetitions were measured and none failed.
std::vector<Row> Aggregates(const std::vector<Result>& repetitions);

}  // namespace clgauge
