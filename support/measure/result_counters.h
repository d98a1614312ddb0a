// Packs a Result into Google Benchmark's counters and label, which carry it to our reporters.
//
// Two things have no field in the library's rows, so they travel as extra counters that our
// reporters remove again. One is the host's time for an iteration. The other is the outcome:
// release 1.7 has no skips, no release has kinds of skip, and an error in only the first repetition
// crashes the library.
#pragma once

#include <benchmark/benchmark.h>

#include <string>

#include "support/measure/result.h"

namespace clgauge {

benchmark::UserCounters PackCounters(const Result& result);
// The label, or the reason where there is no figure.
const std::string& PackLabel(const Result& result);

// Whether a row's counters came from PackCounters.
bool IsPacked(const benchmark::UserCounters& counters);
// Reverses PackCounters and PackLabel, but leaves `iteration_ns` at 0. It also accepts the counters
// of a benchmark that is not a DeviceBenchmark.
Result Unpack(const benchmark::UserCounters& counters, const std::string& label);

}  // namespace clgauge
