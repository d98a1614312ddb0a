// What the formats need of a row of Google Benchmark's, the same on each of its releases.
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
  std::string run_name;  // As the library has it.
  int64_t family_index = 0;
  int64_t instance_index = 0;
  int64_t repetition = 0;
  int64_t repetitions = 1;
  int64_t threads = 1;
  int64_t iterations = 1;
  benchmark::TimeUnit time_unit = benchmark::kNanosecond;
  bool is_sampled = false;  // By DeviceBenchmark, so that a measured row has its counters.

  std::string aggregate;   // Such as "median"; empty for a repetition.
  bool is_ratio = false;   // The times are fractions, which no unit applies to.
  std::string complexity;  // If not empty, the times are its coefficients.

  std::string FullName() const { return run_name + (aggregate.empty() ? "" : "_" + aggregate); }
  // Whether it is Complexity()'s fit over a family's cases, or that fit's error.
  bool IsFit() const { return aggregate == "BigO" || aggregate == "RMS"; }
  // "events" or "host" for the fixture's measured rows, and "" for any other.
  std::string_view ClockName() const;
  // In `time_unit`.
  double RealTime() const;
  double CpuTime() const;
};

Row RowOf(const BenchmarkRun& run);
// A row for one repetition of a case, until it is given its result.
Row EmptyRow(const std::string& run_name, int64_t repetition, int64_t repetitions);
Row WithResult(Row row, const Result& result);

// True of a repetition and of a median, and false of other aggregates.
bool CanRepresentCase(const Row& row);
// One for each case: a failure if it has one, else its median, else its only row.
std::vector<Row> RepresentativeRows(const std::vector<Row>& rows);

std::string WithoutManualTime(std::string run_name);

}  // namespace clgauge
