// Includes Google Benchmark, and detects release 1.7.
#pragma once

#include <benchmark/benchmark.h>

// The library's header gives no version, and a parent project's CMake target may not either. So
// test for a macro that was added in 1.8.
#ifndef BENCHMARK_DONT_OPTIMIZE
#define CLGAUGE_BENCHMARK_1_7
#endif
