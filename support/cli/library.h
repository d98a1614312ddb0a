// Calls Google Benchmark to list and to run cases, configured by our flags.
#pragma once

#include <benchmark/benchmark.h>

#include <string>
#include <vector>

#include "support/cli/options.h"

namespace clgauge {

// The names that the library's filter lets through, in the order in which they would run. Throws
// UsageError if `filter` is not a regular expression.
std::vector<std::string> ListBenchmarks(const std::string& filter);

void RunBenchmarks(const std::vector<std::string>& names, const RepetitionFlags& flags,
                   benchmark::BenchmarkReporter& reporter);

// A filter for exactly these names.
std::string FilterFor(const std::vector<std::string>& names);

}  // namespace clgauge
