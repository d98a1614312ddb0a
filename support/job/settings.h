// How a user's kernels are built, launched and checked.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/job/comparison.h"
#include "support/job/launch.h"
#include "support/measure/settings.h"

namespace clgauge::drive {

enum class Guard { kByDevice, kPages, kZones };

// The flags that bench_drive and bench_all share.
struct DriveSettings {
  std::string build_options;
  std::vector<std::string> kernels;  // Empty: all.
  LaunchSpec given;
  bool automatic = false;
  bool precheck = true;
  bool sweep_local = false;
  bool plans_for_trial = false;  // Do all the slow work while planning, which is done in parallel.
  bool mutes_builds = false;     // Some drivers count a build's errors on standard error.
  Guard guard = Guard::kByDevice;
  uint64_t seed = 1;
  uint64_t runs = 30;
  uint64_t max_memory = 0;  // 0: by what the host has free.
  double timeout_seconds = 10;
  std::string dump_folder;
  std::string dump_suffix = ".bin";                   // Or ".npy".
  std::map<std::string, std::string> expected_files;  // By parameter.
  Tolerance tolerance;
  Settings sampling;  // How the worker's session measures.

  bool Selects(const std::string& kernel) const {
    return kernels.empty() || std::ranges::find(kernels, kernel) != kernels.end();
  }
};

}  // namespace clgauge::drive
