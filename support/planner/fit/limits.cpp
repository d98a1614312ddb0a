// Misfits with the tests that keep ids inside the problem, such as `if (i < n)`.
#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "support/planner/fit/misfit.h"

namespace clgauge::drive {
namespace {

// Borders leave some work-items idle in a launch that is just as it should be.
constexpr double kFairlyBusy = 0.7;
// A constant above this guards against overflow, and is not the size of a problem.
constexpr double kLargestFixedSide = 1 << 24;

// Of the limits that the same knobs set, the one that ends the work. Others lie within a halo's
// width of it, and come earlier, as loads come before stores.
const Limit& Decisive(const std::vector<const Limit*>& limits) {
  const auto by_groups = [](const Limit* a, const Limit* b) { return a->groups < b->groups; };
  const Limit* decisive = *std::max_element(limits.begin(), limits.end(), by_groups);
  const double farthest = decisive->groups;
  for (const Limit* limit : limits) {
    if (limit->groups > farthest - 1 && limit->met_beyond > decisive->met_beyond) decisive = limit;
  }
  return *decisive;
}

// The mean work of the work-items that were ever on the near side, and of those that never were.
std::pair<double, double> WorkOnEitherSide(const Survey& survey, const Limit& limit) {
  double work[2] = {};
  double count[2] = {};
  for (size_t i = 0; i < survey.items.size(); ++i) {
    const bool near = limit.near_items.contains(i);
    if (!near && !limit.far_items.contains(i)) continue;
    work[near] += static_cast<double>(survey.items[i].global_accesses);
    ++count[near];
  }
  return {work[1] / std::max(count[1], 1.0), work[0] / std::max(count[0], 1.0)};
}

bool LastGroupStores(const Inquiry& inquiry, size_t d) {
  const LaunchSpec& launch = inquiry.launch;
  return std::any_of(inquiry.survey.items.begin(), inquiry.survey.items.end(),
                     [&](const auto& item) {
                       return item.stored && item.id[d] >= launch.global[d] - launch.local[d];
                     });
}

// Where only loads are kept inside, as by `min(x + d, n - 1)`, the problem ends at n whatever d is,
// or at width * height if the id is flat.
Limit WithoutHalo(const Inquiry& inquiry, Limit limit) {
  const size_t d = limit.dimension;
  if (!inquiry.survey.beyond[d].distant.stored) return limit;
  const std::vector<double>& values = inquiry.survey.values;
  const double rate = -limit.gap.PerGroup(d);
  const auto side = static_cast<double>(inquiry.launch.local[d]);
  const double found = limit.groups;
  ForEachBit(limit.knobs, [&](size_t k) {
    const double groups = values[k] * limit.gap.PerKnob(k) / rate;
    const bool is_flat = rate <= side / 4;
    if (is_flat
            ? std::abs(groups - found) < found / 4
            : limit.is_clamp && std::abs(groups - found) < 1 && limit.knobs == KnobSet{1} << k) {
      limit.groups = groups;
    }
  });
  return limit;
}

// How many groups the limit asks for. The work-items beyond the launch settle the last one.
double GroupsWanted(const Inquiry& inquiry, const Limit& limit) {
  const size_t d = limit.dimension;
  const double launched = inquiry.Groups(d);
  const auto& [next, distant] = inquiry.survey.beyond[d];
  const double wanted = std::ceil(limit.groups - 1e-9);
  // A work-item that walks up to the limit covers the problem whatever the launch.
  const bool walks = limit.strides || (limit.near_items.contains(0) && limit.far_items.contains(0));
  if (walks && wanted >= launched) return launched;
  if (distant.stored) {
    const bool only_halo = !limit.far_items.empty() && limit.groups < launched + 0.5;
    return only_halo ? std::min(wanted, launched) : wanted;
  }
  if (next.stored) return wanted >= launched ? std::max(wanted, launched + 1) : wanted;
  if (!LastGroupStores(inquiry, d)) return wanted;
  return wanted == launched - 1 || wanted == launched + 1 ? launched : wanted;
}

void JudgeLimit(Inquiry& inquiry, const Limit& limit, bool outermost) {
  const size_t d = limit.dimension;
  const double launched = inquiry.Groups(d);
  const double wanted = GroupsWanted(inquiry, limit);
  const auto& [next, distant] = inquiry.survey.beyond[d];
  Misfit misfit{.ratio = std::max(limit.groups, 1e-6) / launched, .knobs = limit.knobs};
  // Work-items beyond this limit store all the same, so the launch should end exactly at it.
  const bool spills = limit.is_clamp && distant.stored && !inquiry.problem.kernel.usage.sees_group;
  if (spills) misfit.items = limit.groups * static_cast<double>(inquiry.launch.local[d]);
  if (wanted > launched) {
    // Another limit may have ended the work already, or only an apron be left.
    const bool works_on = next.global_accesses > distant.global_accesses && wanted > launched + 2;
    if (!next.stored && !works_on && LastGroupStores(inquiry, d)) return;
    // Where stores are not tested, the loads that meet the edge show that the launch has reached
    // it.
    const auto& limits = inquiry.survey.limits;
    if (distant.stored && !spills &&
        std::any_of(limits.begin(), limits.end(), [&](const auto& other) {
          const Limit& l = other.second;
          return l.dimension == d && (l.knobs & limit.knobs) != 0 && l.groups > limit.groups / 2 &&
                 !l.far_items.empty();
        })) {
      return;
    }
    misfit.kind = Misfit::kUncovered;
    misfit.ratio = std::max(misfit.ratio, 1.001);
    misfit.certain = true;
  } else {
    const bool exact =
        (wanted < launched || (spills && limit.groups < launched)) && inquiry.AllGiven(limit.knobs);
    if (!exact && (misfit.ratio >= kFairlyBusy || inquiry.AllGiven(limit.knobs))) return;
    const auto [near, far] = WorkOnEitherSide(inquiry.survey, limit);
    if (far >= near && near > 0 && !limit.is_clamp) return;
    misfit.kind = Misfit::kIdle;
    misfit.certain = outermost && (!distant.stored || limit.strides || far < near / 2 ||
                                   limit.far_items.contains(0));
  }
  if (outermost || misfit.kind == Misfit::kUncovered) misfit.dimension = d;
  misfit.groups = wanted;
  const double missing = (launched - limit.groups) * -limit.gap.PerGroup(d);
  ForEachBit(limit.knobs, [&](size_t k) {
    if (limit.gap.PerKnob(k) == 0) return;
    const double value = inquiry.survey.values[k] + missing / limit.gap.PerKnob(k);
    // For `x < n - 1`, the launch's own side is a better n than the largest that it covers.
    const double rounded = std::exp2(std::round(std::log2(value)));
    if (value > 8 && std::abs(rounded - value) <= std::max(4.0, value / 32))
      misfit.settings.emplace_back(k, rounded);
    misfit.settings.emplace_back(k, std::floor(value + 1e-6));
  });
  inquiry.misfits.push_back(std::move(misfit));
}

}  // namespace

void JudgeLimits(Inquiry& inquiry) {
  for (size_t d = 0; d < inquiry.launch.global.size(); ++d) {
    std::map<KnobSet, std::vector<const Limit*>> families;
    for (const auto& [in, limit] : inquiry.survey.limits) {
      if (limit.dimension != d || limit.met_beyond == 0) continue;
      // Work that starts at a limit, as after `i > k`, says nothing of where the problem ends.
      const auto [near, far] = WorkOnEitherSide(inquiry.survey, limit);
      if (far <= near || limit.is_clamp) families[limit.knobs].push_back(&limit);
    }
    // A limit that no scalar moves, such as a macro, counts if it alone ends all work.
    if (families.contains(0) &&
        (families.size() > 1 || inquiry.survey.beyond[d].distant.global_accesses > 0 ||
         Decisive(families[0]).groups * static_cast<double>(inquiry.launch.local[d]) >
             kLargestFixedSide)) {
      families.erase(0);
    }
    double farthest = 0;
    for (const auto& [knobs, limits] : families)
      farthest = std::max(farthest, Decisive(limits).groups);
    for (const auto& [knobs, limits] : families) {
      const Limit& limit = Decisive(limits);
      inquiry.governors[d] |= knobs == 0 ? kFixedGovernor : knobs;
      JudgeLimit(inquiry, WithoutHalo(inquiry, limit), limit.groups >= farthest);
    }
  }
}

}  // namespace clgauge::drive
