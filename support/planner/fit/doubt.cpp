#include "support/planner/fit/doubt.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "support/planner/search/lengths.h"

namespace clgauge::drive {
namespace {

// A triangle leaves half of a square launch idle, and a border some more.
constexpr double kBusyEnough = 0.4;
// Whole groups beyond a limit are worth a word sooner.
constexpr double kMostlyBusy = 0.75;

// Never rounded to all or to nothing.
std::string ShareInWords(double share) {
  if (share < 0.01) return "under 1%";
  return fmt::format("{:.0f}%", std::min(100 * share, 99.0));
}

// The worst misfit of a kind in each dimension, multiplied, and the knobs that they are about.
std::pair<double, KnobSet> ShareOf(Misfit::Kind kind, const std::vector<Misfit>& misfits) {
  std::array<double, 3> shares = {1, 1, 1};
  KnobSet knobs = 0;
  for (const Misfit& misfit : misfits) {
    if (misfit.kind != kind || !misfit.certain) continue;
    double& share = shares[misfit.dimension.value_or(0)];
    share = std::min({share, misfit.ratio, 1 / misfit.ratio});
    knobs |= misfit.knobs;
  }
  return {shares[0] * shares[1] * shares[2], knobs};
}

Warnings Covers(double share) { return {{Warning::kPartial, "covers " + ShareInWords(share)}}; }

// About the dataset of which the least is used.
Doubt DoubtAboutData(const LaunchProblem& problem, const Attempt& attempt) {
  Doubt doubt;
  double least = 1;
  for (const Dataset& dataset : problem.datasets) {
    const Parameter& parameter = problem.kernel.signature.parameters[dataset.parameter];
    const uint64_t length = dataset.bytes / parameter.element.size;
    const double share = static_cast<double>(attempt.trace.extents[dataset.parameter]) /
                         static_cast<double>(dataset.bytes);
    if (parameter.kind == Parameter::kImage || share >= least ||
        LengthReached(problem, attempt, dataset.parameter) >= length) {
      continue;
    }
    least = share;
    doubt = {Covers(share), fmt::format("the launch uses {} of the {} elements of {}{}",
                                        ShareInWords(share), length, dataset.name, dataset.advice)};
  }
  return doubt;
}

}  // namespace

Doubt DoubtAbout(const LaunchProblem& problem, const Attempt& attempt,
                 const std::vector<Misfit>& misfits) {
  const std::vector<Knob> knobs = KnobsOf(problem);
  const auto names = [&](KnobSet set) {
    std::set<std::string> found;
    ForEachBit(set, [&](size_t k) { found.insert(knobs[k].name); });
    return set == 0 ? "the source" : fmt::to_string(fmt::join(found, ", "));
  };
  auto [busy, idle_by] = ShareOf(Misfit::kIdle, misfits);
  const sim::Trace& trace = attempt.trace;
  if (busy > kMostlyBusy && attempt.complete && attempt.launch.global != attempt.launch.local) {
    const double accessing =
        static_cast<double>(trace.items_accessing) / static_cast<double>(trace.items);
    if (accessing < kBusyEnough) busy = accessing;
  }
  const auto [covered, uncovered_by] = ShareOf(Misfit::kUncovered, misfits);
  if (busy <= kMostlyBusy && busy < covered) {
    return {{{Warning::kIdleItems, ShareInWords(busy) + " busy"}},
            fmt::format("{} of the work-items have anything to do{}", ShareInWords(busy),
                        idle_by == 0 ? "" : " in the problem set by " + names(idle_by))};
  }
  if (covered < 1) {
    return {Covers(covered), fmt::format("the launch covers {} of the problem set by {}",
                                         ShareInWords(covered), names(uncovered_by))};
  }
  if (const auto [share, about] = ShareOf(Misfit::kOverlap, misfits); share < 1) {
    return {{{Warning::kRowsOverlap, ""}},
            fmt::format(
                "rows overlap: with this {}, a row holds only {} of what the launch reaches in it",
                names(about), ShareInWords(share))};
  }
  if (const auto [share, about] = ShareOf(Misfit::kShortLoop, misfits); share < 1) {
    return {Covers(share), fmt::format("the loop set by {} covers {} of the work-items' elements",
                                       names(about), ShareInWords(share))};
  }
  return DoubtAboutData(problem, attempt);
}

}  // namespace clgauge::drive
