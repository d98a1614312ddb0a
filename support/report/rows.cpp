#include "support/report/rows.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "support/measure/google_benchmark.h"
#include "support/measure/result_counters.h"

namespace clgauge {
namespace {

std::optional<Result> ProblemOf(const BenchmarkRun& run) {
#ifdef CLGAUGE_BENCHMARK_1_7
  if (run.error_occurred) return Result::Failed(run.error_message);
#else
  using Skipped = decltype(run.skipped);
  if (run.skipped == Skipped::SkippedWithError) return Result::Failed(run.skip_message);
  if (run.skipped != Skipped::NotSkipped) {
    return Result::Skipped(SkipKind::kUnsupported, run.skip_message);
  }
#endif
  return std::nullopt;
}

const char* ComplexityName(benchmark::BigO complexity) {
  switch (complexity) {
    case benchmark::o1:
      return "(1)";
    case benchmark::oLogN:
      return "lgN";
    case benchmark::oN:
      return "N";
    case benchmark::oNLogN:
      return "NlgN";
    case benchmark::oNSquared:
      return "N^2";
    case benchmark::oNCubed:
      return "N^3";
    default:
      return "f(N)";
  }
}

void SetTimes(Row& row, const BenchmarkRun& run) {
  const double to_nanoseconds = 1e9 / benchmark::GetTimeUnitMultiplier(run.time_unit);
  const auto time = [&](double accumulated, double adjusted) {
    if (run.report_rms) return adjusted;
    return row.is_ratio ? accumulated : adjusted * to_nanoseconds;
  };
  row.iteration_ns = time(run.real_accumulated_time, run.GetAdjustedRealTime());
  if (!row.is_sampled) {
    row.host_iteration_ns = time(run.cpu_accumulated_time, run.GetAdjustedCPUTime());
  }
}

double InTimeUnit(const Row& row, double nanoseconds) {
  if (row.is_ratio) return nanoseconds;
  return nanoseconds / (1e9 / benchmark::GetTimeUnitMultiplier(row.time_unit));
}

}  // namespace

std::string_view Row::ClockName() const {
  if (!is_sampled || !IsMeasured()) return "";
  return facts.by_host_clock ? "host" : "events";
}

double Row::RealTime() const { return InTimeUnit(*this, iteration_ns); }
double Row::CpuTime() const { return InTimeUnit(*this, host_iteration_ns); }

bool CanRepresentCase(const Row& row) { return row.aggregate.empty() || row.aggregate == "median"; }

std::vector<Row> RepresentativeRows(const std::vector<Row>& rows) {
  std::vector<Row> chosen;
  for (const Row& row : rows) {
    if (!CanRepresentCase(row)) continue;
    const auto earlier = std::find_if(chosen.rbegin(), chosen.rend(),
                                      [&](const Row& other) { return other.name == row.name; });
    if (earlier == chosen.rend()) {
      chosen.push_back(row);
    } else if (earlier->IsMeasured()) {
      *earlier = row;
    }
  }
  return chosen;
}

std::string WithoutManualTime(std::string run_name) {
  if (run_name.ends_with(kManualTime)) run_name.resize(run_name.size() - std::strlen(kManualTime));
  return run_name;
}

Row EmptyRow(const std::string& run_name, int64_t repetition, int64_t repetitions) {
  Row row{{}, WithoutManualTime(run_name), run_name};
  row.repetition = repetition;
  row.repetitions = repetitions;
  return row;
}

Row WithResult(Row row, const Result& result) {
  static_cast<Result&>(row) = result;
  row.is_sampled = true;
  row.iterations = result.IsMeasured() ? 1 : 0;
  return row;
}

Row RowOf(const BenchmarkRun& run) {
  Row row{ProblemOf(run).value_or(Unpack(run.counters, run.report_label))};
  row.run_name = run.run_name.str();
  row.name = WithoutManualTime(row.run_name);
  row.family_index = run.family_index;
  row.instance_index = run.per_family_instance_index;
  row.repetition = run.repetition_index;
  row.repetitions = run.repetitions;
  row.threads = run.threads;
  row.time_unit = run.time_unit;
  row.is_sampled = IsPacked(run.counters);
  row.iterations = row.IsMeasured() ? run.iterations : 0;
  if (run.run_type == BenchmarkRun::RT_Aggregate) {
    row.aggregate = run.aggregate_name;
    row.is_ratio = run.aggregate_unit == benchmark::kPercentage;
    if (run.report_big_o) row.complexity = ComplexityName(run.complexity);
  } else if (row.is_sampled && row.IsMeasured()) {
    row.iterations = 1;  // The library's further iterations only repeated the one measurement.
  }
  if (row.IsMeasured()) SetTimes(row, run);
  // For a counter that is always 0, Google Benchmark's coefficient of variation is 0/0. Report 0.
  for (auto& [name, value] : row.counters) value = row.is_ratio && std::isnan(value) ? 0 : value;
  return row;
}

}  // namespace clgauge
