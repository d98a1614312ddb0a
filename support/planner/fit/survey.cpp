#include "support/planner/fit/survey.h"

#include <algorithm>
#include <cmath>

#include "support/job/argument.h"
#include "support/planner/fit/surveyor.h"

namespace clgauge::drive {
namespace {

constexpr uint64_t kAmpleSurveySteps = 400'000;
constexpr uint64_t kLongSurveySteps = 2'500'000;

struct SurveyPlan {
  std::vector<ItemId> ids;
  size_t least = 0;  // How many of the first are run however long they take,
  size_t usual = 0;  // and how many unless they take very long.
};

// The corners, and lines along each dimension through the middle and through a point by the origin.
SurveyPlan PlanSurvey(Sizes global, Sizes local) {
  const size_t dimensions = global.size();
  global.resize(3, 1);
  local.resize(3, 1);
  SurveyPlan plan;
  const auto add = [&](ItemId id) {
    for (size_t d = 0; d < 3; ++d) id[d] = std::min(id[d], global[d] - 1);
    if (std::find(plan.ids.begin(), plan.ids.end(), id) == plan.ids.end()) plan.ids.push_back(id);
  };
  const auto add_line = [&](ItemId id, size_t d, const std::vector<uint64_t>& places) {
    for (const uint64_t place : places) {
      id[d] = place;
      add(id);
    }
  };
  ItemId middle{};
  for (size_t d = 0; d < 3; ++d) middle[d] = global[d] / local[d] / 2 * local[d];
  ItemId inner{};  // Where a tile has an apron, only the work-items inside it write.
  for (size_t d = 0; d < 3; ++d) inner[d] = middle[d] + local[d] / 2;
  add({});
  add({global[0] - local[0], global[1] - local[1], global[2] - local[2]});
  for (size_t d = 0; d < dimensions; ++d) add_line({}, d, {global[d] - 1});
  plan.least = plan.ids.size();
  add(middle);
  for (size_t d = 0; d < dimensions; ++d) {
    add_line(middle, d, {middle[d] + 1, 0, global[d] - local[d], global[d] - 1});
  }
  add({global[0], global[1], global[2]});
  add(inner);
  for (size_t d = 0; d < dimensions; ++d)
    add_line(inner, d, {local[d] / 2, global[d] - local[d] / 2 - 1});
  plan.usual = plan.ids.size();
  for (uint64_t n = 0; n < 8; ++n)
    add({n % 2 * global[0], n / 2 % 2 * global[1], n / 4 * global[2]});
  for (const ItemId& base : {middle, ItemId{1, 1, 1}}) {
    for (size_t d = 0; d < dimensions; ++d) {
      add_line(base, d, {0, 1, 2, local[d] - 1, local[d], middle[d], global[d] - 2, global[d] - 1});
    }
  }
  return plan;
}

// Where the work-items beyond the launch are put in the other dimensions: with one that writes.
ItemId BusyItem(const Survey& survey) {
  return std::max_element(survey.items.begin(), survey.items.end(),
                          [](const SurveyedItem& a, const SurveyedItem& b) {
                            return std::pair(a.stored, a.global_accesses) <
                                   std::pair(b.stored, b.global_accesses);
                          })
      ->id;
}

// The far ends of the origin's rows, where ids are crossed.
std::vector<ItemId> CrossedEnds(const LaunchSpec& launch, const Survey& survey) {
  const auto is_crossed = [&](const auto& site) { return site.second.IsCrossed(launch.local); };
  if (std::ranges::none_of(survey.sites, is_crossed)) return {};
  std::vector<ItemId> ends;
  for (size_t d = 0; d < launch.global.size(); ++d) {
    for (size_t other = 0; other < launch.global.size(); ++other) {
      if (other == d) continue;
      ItemId& id = ends.emplace_back();
      id[d] = launch.global[d] - launch.local[d];
      id[other] = launch.local[other] - 1;
    }
  }
  return ends;
}

}  // namespace

bool Site::IsCrossed(const Sizes& local) const {
  const Slope& slope = runs[0].slope;
  for (size_t d = 0; d < local.size(); ++d) {
    const double per_group = std::abs(slope.PerGroup(d));
    if (local[d] > 1 && per_group != 0 && std::abs(slope.PerLocalId(d)) >= per_group) return true;
  }
  return false;
}

Survey SurveyLaunch(const LaunchProblem& problem, const std::vector<Knob>& knobs,
                    const LaunchSpec& launch, uint64_t steps_per_item) {
  Survey survey{.values = ValuesOf(problem, knobs, launch), .local = launch.local};
  const auto arguments = MakeArguments(problem.kernel.signature, launch, {}, problem.seed);
  Surveyor surveyor(problem, knobs, launch, survey);
  const auto run = [&](const ItemId& id, Surveyor::Standing standing) {
    surveyor.Start(id, standing);
    const sim::Trace trace =
        sim::SimulateItem(*problem.kernel.code, launch, arguments, id, steps_per_item, &surveyor);
    survey.steps += trace.steps;
    survey.longest_item = std::max(survey.longest_item, trace.steps);
    survey.cut_short |= trace.too_long && standing == Surveyor::kInside;
    return SurveyedItem{id, trace.global_accesses, surveyor.Finish()};
  };
  const SurveyPlan plan = PlanSurvey(launch.global, launch.local);
  for (const ItemId& id : plan.ids) {
    const size_t done = survey.items.size();
    // Among the first, one may be at a border, where nothing is written.
    const bool wrote = std::any_of(survey.items.begin(), survey.items.end(),
                                   [](const auto& item) { return item.stored; });
    if (done >= plan.usual ? survey.steps > kAmpleSurveySteps
                           : done >= plan.least && wrote && survey.steps > kLongSurveySteps) {
      break;
    }
    survey.items.push_back(run(id, Surveyor::kInside));
  }
  for (const ItemId& id : CrossedEnds(launch, survey))
    survey.items.push_back(run(id, Surveyor::kInside));
  for (size_t d = 0; d < launch.global.size(); ++d) {
    double farthest = -1;
    for (const auto& [in, limit] : survey.limits) {
      if (limit.dimension == d) farthest = std::max({farthest, limit.groups, 0.0});
    }
    if (farthest < 0) continue;
    ItemId id = BusyItem(survey);
    id[d] = launch.global[d];
    auto& [next, distant] = survey.beyond[d];
    next = run(id, Surveyor::kNext);
    id[d] += launch.local[d] * static_cast<uint64_t>(std::min(farthest + 2, 0x1p31));
    distant = run(id, Surveyor::kDistant);
    // The next group's first work-items may be those of its apron, which only load.
    const bool loads = next.global_accesses > distant.global_accesses;
    for (uint64_t n = 1;
         loads && !next.stored && n <= launch.local[d] / 2 && survey.steps < kLongSurveySteps;
         ++n) {
      id[d] = launch.global[d] + n;
      next.stored = run(id, Surveyor::kNext).stored;
    }
  }
  return survey;
}

}  // namespace clgauge::drive
