// How a kernel uses its parameters and its ids, read from its code without running it.
#pragma once

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "support/job/signature.h"
#include "support/simulator/code.h"

namespace clgauge::drive::sim {

// In rising order of how much it says.
enum class Role {
  kUnused,
  kPosition,  // Only added, shifted by or tested for equality: an offset, a step number, a flag.
  kCount,     // Bounds a loop, or divides.
  kStride,    // Multiplies an index.
  kExtent,    // Bounds a work-item's id.
};

struct ScalarUse {
  Role role = Role::kUnused;
  size_t dimension = 0;  // Of an extent.
};

struct ParameterUse {
  bool is_read = false;
  bool indexed_by_data = false;  // Some address in it depends on a value from memory.
  Scalar texel = Scalar::kFloat;
  std::map<size_t, ScalarUse> scalars;  // Of a value, by offset.
};

struct Usage {
  std::array<bool, 3> dimension_used{};
  std::array<bool, 3> local_id_used{};  // Directly, or through the global id.
  std::array<bool, 3> group_id_used{};  // Likewise.
  bool sees_group = false;  // It asks for a local id or size, or for a group id or count.
  std::vector<ParameterUse> parameters;
  std::vector<Sizes> local_arrays;  // The lengths of each, innermost first.

  bool GroupsDiffer() const { return group_id_used != std::array<bool, 3>{}; }
  size_t Dimensions() const { return dimension_used[2] ? 3 : dimension_used[1] ? 2 : 1; }
};

Usage AnalyzeUsage(const Code& code);

}  // namespace clgauge::drive::sim
