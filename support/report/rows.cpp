#include "support/report/rows.h"

#include <algorithm>

#include "support/measure/statistics.h"

namespace clgauge {
namespace {

using Values = std::vector<double>;

struct Statistic {
  const char* name;
  double (*of)(const Values&);
};

constexpr Statistic kStatistics[] = {
    {"mean", Mean},
    {"median", [](const Values& values) { return Median(values); }},
    {"stddev", StandardDeviation},
    {"cv",
     [](const Values& values) {
       return Mean(values) == 0 ? 0 : StandardDeviation(values) / Mean(values);
     }},
};

}  // namespace

std::vector<Row> Aggregates(const std::vector<Result>& repetitions) {
  Values times;
  Values host_times;
  std::map<std::string, Values> counters;
  std::string label;
  for (const Result& result : repetitions) {
    if (result.outcome == Result::Outcome::kFailed) return {};
    if (result.outcome == Result::Outcome::kSkipped) continue;
    times.push_back(result.iteration_ns);
    host_times.push_back(result.host_iteration_ns);
    for (const auto& [name, value] : result.counters) counters[name].push_back(value);
    // Labels differ only where a repetition adds that it fell back to the host clock.
    if (result.label.size() > label.size()) label = result.label;
  }
  if (times.size() < 2) return {};

  std::vector<Row> rows;
  for (const Statistic& statistic : kStatistics) {
    Row row{{.name = repetitions.front().name,
             .case_index = repetitions.front().case_index,
             .iteration_ns = statistic.of(times),
             .host_iteration_ns = statistic.of(host_times),
             .label = label},
            statistic.name,
            times.size()};
    for (const auto& [name, values] : counters) row.counters[name] = statistic.of(values);
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace clgauge
