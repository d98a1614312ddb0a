// Which cases the flags ask for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/cli/options.h"
#include "support/measure/device_benchmark.h"

namespace clgauge {

struct ChosenCase {
  std::string run_name;
  const DeviceBenchmark* fixture = nullptr;  // Null if the case is not a DeviceBenchmark.
  std::vector<int64_t> arguments;            // The case's arguments, if it has a fixture.
};

bool IsOverview(const Options& options);
// Whether the cases are the overview or all of them, which together say what a device can do.
bool SurveysDevice(const Options& options);

// `device` may be null; otherwise the overview includes its native vector types. Warns of flags
// that no chosen case reads. Throws UsageError if no case is chosen, or if --variant or --size does
// not suit the cases.
std::vector<ChosenCase> ChooseCases(const Options& options, const Device* device);

}  // namespace clgauge
