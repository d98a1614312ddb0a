// What the command line says about how to measure.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clgauge {

struct Settings {
  uint64_t seed = 1;
  uint64_t verbosity = 0;  // From 1, the variants that are tried go to standard error.
  // A compiler explains its crash on standard error, so mute it only where --v=1 can undo that.
  bool mutes_compiler = false;

  // Sampling. Unset counts are found from the samples themselves.
  std::optional<uint64_t> warmup;
  std::optional<uint64_t> runs;
  double min_seconds = 0;
  double min_warmup_seconds = 0;
  double clock_ramp_seconds = 0.7;
  bool ignores_busy = false;  // Make no test launches to see whether other work uses the device.
  double budget_seconds = 0.5;
  double timeout_seconds = 120;  // For any one step: a build, a sample, a check.
  std::optional<uint64_t> max_memory;
  std::map<std::string, std::string> variant;  // Pinned axes and their values.

  // Which cases exist.
  std::vector<uint64_t> sizes;  // All that --size gives, in order, each once.
  // The one size that --size gives. Of several, it is the running case's, and unset before that.
  std::optional<uint64_t> size;

  bool power = false;  // Before its samples, run each case long enough to read its power.

  std::optional<uint64_t> builders;  // Processes that build ahead. Unset: as many as pay.
  bool only_builds = false;          // In those: prepare the variants, and measure nothing.

  // A family's usual sizes, unless --size replaces them.
  std::vector<uint64_t> Sizes(const std::vector<uint64_t>& usual) const {
    return sizes.empty() ? usual : sizes;
  }
};

// For a program that has none of bench_all's flags: the defaults, with CLGAUGE_CLOCK_RAMP and
// CLGAUGE_IGNORE_BUSY. Throws UsageError.
Settings SettingsFromEnvironment();

}  // namespace clgauge
