// How one repetition of one case ended.
#pragma once

#include <array>
#include <map>
#include <string>

#include "support/opencl/errors.h"

namespace clgauge {

using Counters = std::map<std::string, double>;

// Those that the fixture itself may report.
inline constexpr std::array kStandardCounters = {
    "flops",          "iops",          "bytes_per_second", "kernels_per_second", "device_ns",
    "device_mean_ns", "device_min_ns", "host_ns",          "end_to_end_ns",      "work_per_sample",
    "samples",        "noise",         "verified",         "pct_of_peak"};

struct Result {
  enum class Outcome { kMeasured, kSkipped, kFailed };

  std::string name;  // Without Google Benchmark's "/manual_time".
  int case_index = 0;
  int repetition = 0;
  Outcome outcome = Outcome::kMeasured;

  // One iteration, by the case's clock and by the host's.
  double iteration_ns = 0;
  double host_iteration_ns = 0;
  Counters counters;
  std::string label;

  std::string reason;  // For a skip or a failure.
  SkipKind skip_kind = SkipKind::kUnsupported;
};

}  // namespace clgauge
