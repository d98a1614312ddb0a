// Adds up the work of a long row of work-items, or of a loop's trips, from a few of them.
#pragma once

#include <bitset>
#include <cstdint>
#include <functional>
#include <optional>

#include "support/planner/count/footprint.h"

namespace clgauge::drive::count {

struct Tally {
  double flops = 0;
  double double_flops = 0;
  Footprint footprint;
  std::bitset<256> ways;    // Those taken at branches that the buffers' contents do not decide.
  bool is_by_data = false;  // The contents decided a branch or an address.

  void Add(const Tally& other);
};

// Counts in the simulator's steps, not in time, so that every machine gives the same answer.
struct Effort {
  int64_t steps_left = 0;
  int64_t data_probes_left = 2048;

  void Spend(uint64_t steps) {
    if ((steps_left -= static_cast<int64_t>(steps)) < 0) throw Uncountable();
  }
};

// The sum of `sample` from 0 to `count` - 1. The range is cut into stretches in which samples take
// the same ways, their addresses lie on a line, and their flops on a parabola. Unset if a sample
// is, or if the buffers' contents make the samples differ.
std::optional<Tally> Sweep(int64_t count, Effort& effort,
                           const std::function<std::optional<Tally>(int64_t)>& sample);

}  // namespace clgauge::drive::count
