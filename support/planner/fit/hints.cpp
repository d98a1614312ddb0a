#include "support/planner/fit/hints.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "support/planner/fit/survey.h"
#include "support/planner/search/shapes.h"
#include "support/planner/search/trial.h"

namespace clgauge::drive {
namespace {

constexpr uint64_t kHintSteps = 300'000;
constexpr uint64_t kTileSteps = 10'000'000;
constexpr int kFillRounds = 3;
// The largest group that GPUs take. A larger tile comes of a scalar that has yet to be chosen.
constexpr uint64_t kLargestTile = 1024;

// The side of a group in which the stores of one site leave no gap and never meet: the distance to
// the next wider step, over what one work-item fills of it. 0 if the site does not tell.
uint64_t TileSide(const Slope& slope, const std::set<double>& footprint, size_t d, double whole) {
  const double step = std::abs(slope.PerLocalId(d));
  if (step == 0 || slope.Has(kDataCause) || (whole == 0 && slope.Has(kGroupSizeCause + d)))
    return 0;
  double wider = slope.PerGroup(d) != 0 ? std::abs(slope.PerGroup(d)) : whole;
  for (size_t other = 0; other < 3 && slope.Knobs() == 0; ++other) {
    for (const double rate : {std::abs(slope.PerLocalId(other)), std::abs(slope.PerGroup(other))}) {
      const bool is_wider = rate > step || (rate == step && other > d);
      if (is_wider && (wider == 0 || rate < wider)) wider = rate;
    }
  }
  const auto own = std::count_if(footprint.begin(), footprint.end(), [&](double offset) {
    offset -= *footprint.begin();
    return offset < wider && std::fmod(offset, step) == 0;
  });
  return own == 0 ? 0 : static_cast<uint64_t>(wider / step) / own;
}

void AddTiles(const LaunchProblem& problem, const Survey& survey, size_t dimensions, Hints& hints) {
  for (const auto& [key, site] : survey.sites) {
    if (!site.stores) continue;
    const sim::Region& region = problem.kernel.code->regions[site.region];
    const bool is_array = region.kind == sim::Region::kLocal;
    const bool is_buffer =
        !is_array && problem.kernel.signature.parameters[site.region - 1].HasContents();
    Sizes sides;
    for (size_t d = 0; d < dimensions; ++d) {
      sides.push_back(TileSide(site.runs[0].slope, survey.footprints.at(site.region), d,
                               is_array ? static_cast<double>(region.size) : 0));
      // Padding makes a row odd.
      if (!is_buffer && sides[d] > 8) sides[d] -= sides[d] % 2;
    }
    if (std::count(sides.begin(), sides.end(), 0) == std::ssize(sides)) continue;
    if (CountOf(Overlaid(Sizes(dimensions, 1), sides)) > kLargestTile) continue;
    if (is_buffer && hints.tile.empty()) hints.tile = sides;
    if (!is_buffer && dimensions > 1) hints.local_tiles.insert(sides);
  }
}

// The sought values, and one more that is none of them.
Fill FillWith(const std::set<Number>& sought) {
  Fill fill{.kind = Fill::kOneOf, .values = {sought.begin(), sought.end()}};
  Number other = 1;
  while (sought.contains(other)) ++other;
  fill.values.push_back(other);
  return fill;
}

// Whether the survey reaches a load or a store that the first did not.
bool ReachesMore(const Survey& survey, const Survey& first) {
  return std::any_of(survey.sites.begin(), survey.sites.end(),
                     [&](const auto& site) { return !first.sites.contains(site.first); });
}

// A tile with a halo has more work-items than outputs, and reads what the missing ones would load.
bool RunsProperly(const LaunchProblem& problem, const Hints& hints) {
  const LaunchSpace space(problem, hints);
  const LaunchSpec launch = space.LaunchFor(space.Starts()[0]);
  if (Overlaid(launch.local, hints.tile) != launch.local) return false;
  const sim::Trace trace = Trials{problem}.Sample(launch, kTileSteps).trace;
  return IsUsable(trace) && !trace.diverged && trace.uninitialized_reads == 0;
}

}  // namespace

Hints FindHints(const LaunchProblem& problem, const LaunchSpec& launch) {
  const std::vector<Knob> knobs = KnobsOf(problem);
  const auto& parameters = problem.kernel.signature.parameters;
  const Survey first = SurveyLaunch(problem, knobs, launch, kHintSteps);
  Hints hints;
  AddTiles(problem, first, launch.global.size(), hints);

  // What a kernel looks for may show only once it has found something else.
  Survey survey = first;
  std::map<size_t, std::set<Number>> sought;
  LaunchSpec filled = launch;
  for (int round = 0; round < kFillRounds; ++round) {
    const std::vector<ArgSpec> before = filled.args;
    for (ArgSpec& spec : filled.args) {
      const auto named = std::find_if(parameters.begin(), parameters.end(),
                                      [&](const Parameter& p) { return p.name == spec.name; });
      if (!spec.fill || problem.given.Spec(spec.name).fill || named->element.is_struct) continue;
      const size_t i = named - parameters.begin();
      if (((survey.differenced & survey.indexing) >> i % 64 & 1) != 0) {
        hints.fills[spec.name] = {
            {Fill::kStep, 4}, {Fill::kStep, 16}, {Fill::kStep, 64}, {Fill::kStep, 1}};
        spec.fill = hints.fills[spec.name][0];
      } else if (survey.sought.contains(i) && !hints.fills.contains(spec.name)) {
        sought[i].merge(survey.sought[i]);
        if (!sought[i].empty()) spec.fill = FillWith(sought[i]);
      }
    }
    if (filled.args == before) break;
    survey = SurveyLaunch(problem, knobs, filled, kHintSteps);
  }
  for (const auto& [i, values] : sought) {
    // The search's own fills hold the small numbers.
    const bool is_rare = std::any_of(values.begin(), values.end(), [](Number value) {
      return value < 0 || value > 3 || value != std::trunc(value);
    });
    if (is_rare && ReachesMore(survey, first))
      hints.fills.insert({parameters[i].name, {FillWith(values)}});
  }
  if (!hints.tile.empty()) hints.tile_is_sound = RunsProperly(problem, hints);
  return hints;
}

}  // namespace clgauge::drive
