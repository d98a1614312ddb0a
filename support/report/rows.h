// Row holds what the formats need from a Google Benchmark result, and is the same for every release
// of the library.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/measure/result.h"

namespace clgauge {

using BenchmarkRun = benchmark::BenchmarkReporter::Run;

inline constexpr const char* kManualTime = "/manual_time";

struct Row : Result {
  std::string name;      // For people: without "/manual_time".
  std::string run_name;  // Google Benchmark's name for the run.
  int64_t family_index = 0;
  int64_t instance_index = 0;
  int64_t repetition = 0;
  int64_t repetitions = 1;
  int64_t threads = 1;
  int64_t iterations = 1;
  benchmark::TimeUnit time_unit = benchmark::kNanosecond;
  // True if a DeviceBenchmark made the row. A measured row then has the standard counters.
  bool is_sampled = false;

  std::string aggregate;  // Such as "median"; empty for a repetition.
  bool is_ratio = false;  // True if the times are unitless fractions, as in the "cv" aggregate.
  // Such as "NlgN". If not empty, the times are the coefficients of that fit.
  std::string complexity;

  std::string FullName() const { return run_name + (aggregate.empty() ? "" : "_" + aggregate); }
  // Whether this row is Complexity()'s fit over a family's cases, or that fit's error.
  bool IsFit() const { return aggregate == "BigO" || aggregate == "RMS"; }
  // "events" or "host" for the fixture's measured rows, and "" for any other.
  std::string_view ClockName() const;
  // In `time_unit`.
  double RealTime() const;
  double CpuTime() const;
};

Row RowOf(const BenchmarkRun& run);
// A row that identifies one repetition of a case, and has no result yet. WithResult adds that.
Row EmptyRow(const std::string& run_name, int64_t repetition, int64_t repetitions);
Row WithResult(Row row, const Result& result);

// True of a repetition and of a median, and false of other aggregates.
bool CanRepresentCase(const Row& row);
// One row for each case: its first skipped or failed row if it has one, else its median, else its
// only row.
std::vector<Row> RepresentativeRows(const std::vector<Row>& rows);

std::string WithoutManualTime(std::string run_name);

}  // namespace clgauge
