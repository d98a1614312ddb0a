// The ways in which a launch and the problem that its scalars describe can disagree.
#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "support/planner/fit/survey.h"

namespace clgauge::drive {

struct Misfit {
  enum Kind {
    kUncovered,  // The problem goes on where the launch ends.
    kIdle,       // The launch goes on where the problem ends.
    kOverlap,    // Rows are longer than the pitch between them.
    kShortLoop,  // A loop over the work-items' elements stops before their end.
    kOffData,    // The launch ends elsewhere than a dataset does.
    kCustom,     // Nothing is wrong, but hosts do otherwise.
  };

  Kind kind = kCustom;
  double ratio = 1;          // Of what the scalars describe to what is launched.
  bool certain = false;      // Enough to tell the user.
  bool comes_first = false;  // Other misfits may be mere effects of it.
  KnobSet knobs = 0;

  // What would end it: this many groups, or else this many work-items, in one dimension...
  std::optional<size_t> dimension;
  double groups = 0;
  double items = 0;
  // ...or any one of these values for a knob.
  std::vector<std::pair<size_t, double>> settings;
};

// Stands for a constant among the knobs that govern a dimension.
constexpr KnobSet kFixedGovernor = KnobSet{1} << kMaxKnobs;
// And for the length of a dataset.
constexpr KnobSet kDataGovernor = kFixedGovernor << 1;

// The evidence, and the verdicts so far.
struct Inquiry {
  const LaunchProblem& problem;
  const std::vector<Knob>& knobs;
  const LaunchSpec& launch;
  const Survey& survey;
  std::vector<Misfit> misfits = {};
  std::array<KnobSet, 3> governors{};  // The knobs that say how long each dimension should be.

  double Groups(size_t d) const {
    const uint64_t groups = launch.global[d] / launch.local[d];
    return static_cast<double>(groups);
  }
  KnobSet Governors() const { return governors[0] | governors[1] | governors[2]; }
  bool AllGiven(KnobSet set) const { return (set & ~GivenKnobs(knobs)) == 0; }
  // Whether the region is a buffer that a parameter points to.
  bool IsBuffer(size_t region) const;
};

// In this order, since each leaves alone the dimensions that an earlier one governs.
void JudgeLimits(Inquiry& inquiry);
void JudgeRows(Inquiry& inquiry);
// JudgeRows calls these two in their turn; the first with the sites of one buffer.
void JudgeLoops(Inquiry& inquiry, const std::vector<const Site*>& sites);
void JudgeDatasets(Inquiry& inquiry);

// A knob that the kernel never uses, and that may be a size: a given one, if there is one.
std::optional<size_t> SpareKnob(const Inquiry& inquiry);

Inquiry Inquire(const LaunchProblem& problem, const std::vector<Knob>& knobs,
                const LaunchSpec& launch, const Survey& survey);

}  // namespace clgauge::drive
