// What a few work-items, spread over a launch, compare and touch, and how that would move with
// their ids and with the scalars.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "support/planner/fit/slopes.h"

namespace clgauge::drive {

using ItemId = std::array<uint64_t, 3>;

struct SurveyedItem {
  ItemId id{};
  uint64_t global_accesses = 0;
  bool stored = false;  // To global memory.
};

// Accesses in a row by one work-item and one instruction, while the address keeps its slope.
struct Run {
  size_t item = 0;
  double first = 0;  // These are offsets in bytes.
  double low = 0;
  double end = 0;
  Slope slope;
};

// One load or store of the kernel, in one buffer.
struct Site {
  size_t region = 0;
  bool stores = false;
  std::vector<Run> runs;   // Each work-item's first few, and its last.
  KnobSet loop_knobs = 0;  // Those that let a loop carry it further.

  // Whether one work-item steps as far as a whole group does, so that a group id carries on from
  // another dimension's local id, as in a transposed tile, or from none, as in a group to a column.
  bool IsCrossed(const Sizes& local) const;
};

// A comparison of something that grows with a group id against something that does not.
struct Limit {
  size_t dimension = 0;
  KnobSet knobs = 0;
  double groups = 0;            // How many lie on its near side, where the ids are low.
  Slope gap;                    // Of what separates the two sides, where `groups` was found.
  std::set<size_t> near_items;  // Those that were ever on the near side, and on the far side.
  std::set<size_t> far_items;
  bool is_clamp = false;
  bool strides = false;     // One work-item steps up to it by whole launches.
  uint64_t met_beyond = 0;  // When a work-item far beyond the launch last met it, or 0.
};

// Work-items that the launch does not have, along one dimension.
struct Beyond {
  SurveyedItem next;     // Of the group after the last.
  SurveyedItem distant;  // Past every limit.
};

// An id that is divided by scalars, for the quotient or for the remainder.
struct Cut {
  KnobSet knobs = 0;
  double groups = 0;  // Those in one row.
};

struct Survey {
  std::vector<double> values;  // Of the knobs.
  Sizes local;
  std::vector<SurveyedItem> items;
  std::map<std::pair<const sim::Instruction*, size_t>, Site> sites;
  std::map<const sim::Instruction*, Limit> limits;
  std::array<Beyond, 3> beyond;
  KnobSet compared = 0;
  // For the divisors of an id, the largest of their quotients.
  std::map<KnobSet, double> quotients;
  Cut widest_cut;  // Of the first dimension.
  // By region, the offsets that one work-item wrote: the one that wrote most.
  std::map<size_t, std::set<double>> footprints;

  // By parameter, the values that its elements are tested for being equal to.
  std::map<size_t, std::set<Number>> sought;
  uint64_t differenced =
      0;                  // The parameters whose neighbouring elements are compared or subtracted.
  uint64_t indexing = 0;  // Those whose elements go into addresses.

  bool needs_group = false;  // Local memory decides a branch or an address.
  bool cut_short = false;    // Some work-item ran out of steps.
  uint64_t steps = 0;
  uint64_t longest_item = 0;
};

Survey SurveyLaunch(const LaunchProblem& problem, const std::vector<Knob>& knobs,
                    const LaunchSpec& launch, uint64_t steps_per_item);

}  // namespace clgauge::drive
