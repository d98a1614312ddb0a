// Finds the rows in a buffer: a scalar is a pitch where addresses hold varying multiples of it.
#pragma once

#include <optional>
#include <vector>

#include "support/planner/fit/survey.h"

namespace clgauge::drive {

// A dimension of the launch that moves the address, and by how many bytes for each group and each
// work-item.
struct Motion {
  size_t dimension = 0;
  double per_group = 0;
  double per_item = 0;
};

struct Pitch {
  size_t region = 0;
  size_t knob = 0;
  double bytes = 0;      // From one row to the next.
  double per_unit = 0;   // What it gains when the knob gains 1.
  double span = 0;       // The bytes reached in the widest row.
  double site_span = 0;  // The most of those that one instruction reaches.
  double margin = 0;     // The bytes before the widest row.
  double first_row = 0;
  double rows = 0;
  bool is_written = false;
  bool in_one_site = false;  // One instruction visits several rows, so they are no mere offsets.
  bool follows_data = false;
  KnobSet span_knobs = 0;        // The other knobs that the span may grow with.
  std::optional<Motion> along;   // Within a row.
  std::optional<Motion> across;  // From row to row.
};

std::vector<Pitch> FindPitches(const Survey& survey, const std::vector<const Site*>& sites,
                               size_t dimensions);

}  // namespace clgauge::drive
