// What the choice of a launch depends on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/job/launch.h"
#include "support/simulator/code.h"
#include "support/simulator/usage.h"

namespace clgauge::drive {

struct DeviceLimits {
  uint64_t max_group_size = 1;
  Sizes max_item_sizes = {1, 1, 1};
  uint64_t max_allocation = 0;
  uint64_t max_constant = 0;
  uint64_t local_memory = 0;
  uint64_t total_memory = 0;
  // NVIDIA's driver says 256 for every kernel, and launches larger groups if their registers fit.
  bool understates_groups = false;
};

// A kernel with all that is known of it.
struct KernelModel {
  Signature signature;
  std::optional<sim::Code> code;  // Absent when the simulator cannot follow the kernel.
  std::string obstacle;           // Why not.
  sim::Usage usage;
};

// Adds what the simulator's code shows: how parameters are used, the members of structs and the
// texels of images. Throws sim::Unsupported if it contradicts the driver's signature.
void AdoptCode(KernelModel& model, sim::Code code);
// For a kernel without code: takes its dimensions from its text, and every integer for a size.
void GuessUsage(KernelModel& model, const std::string& source, const std::string& obstacle);

// Data that the user brings for a buffer or an image, and expects the launch to use whole.
struct Dataset {
  size_t parameter = 0;
  uint64_t bytes = 0;
  Sizes shape;         // Of a NumPy array, the slowest side first.
  std::string name;    // For a note...
  std::string advice;  // ...and what to add to it, if the launch does not fit the data.
};

struct LaunchProblem {
  const KernelModel& kernel;
  DeviceLimits limits;
  LaunchSpec given;  // What the user's flags settle.
  uint64_t seed = 0;
  std::vector<Dataset> datasets = {};
};

}  // namespace clgauge::drive
