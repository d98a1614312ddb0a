#include "support/measure/variant.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>

#include "support/opencl/errors.h"

namespace clgauge {
namespace {

// A later value wins only if its cost is below this fraction of the best so far, so that near ties
// give the same choice in every run.
constexpr double kClearGain = 0.998;

std::set<std::string> ListedValues(const Axis& axis) {
  std::set<std::string> values(axis.on_gpu.begin(), axis.on_gpu.end());
  values.insert(axis.on_cpu.begin(), axis.on_cpu.end());
  return values;
}

std::string ChoiceKey(const Tuning& tuning, const Axis& axis) {
  return (axis.shared_by.empty() ? tuning.case_name : axis.shared_by) + " " + axis.name;
}

std::vector<std::string> Candidates(const Tuning& tuning, const Axis& axis,
                                    const std::map<std::string, std::string>& choices) {
  if (tuning.pinned.contains(axis.name)) return {tuning.pinned.at(axis.name)};
  if (const auto known = choices.find(ChoiceKey(tuning, axis)); known != choices.end()) {
    return {known->second};
  }
  if (tuning.shortlist.contains(axis.name)) return tuning.shortlist.at(axis.name);
  return tuning.on_cpu ? axis.on_cpu : axis.on_gpu;
}

}  // namespace

bool Axis::Accepts(const std::string& value) const {
  uint64_t number = 0;
  const char* end = value.data() + value.size();
  const bool is_number = std::from_chars(value.data(), end, number).ptr == end;
  return (is_number && number >= 1 && number <= most && value.front() != '0') ||
         ListedValues(*this).contains(value);
}

std::string Axis::AcceptedValues() const {
  if (most > 0) return fmt::format("1 to {}", most);
  return fmt::format("{}", fmt::join(ListedValues(*this), ", "));
}

void Variant::Set(const std::string& axis, const std::string& value) { values_[axis] = value; }

const std::string& Variant::operator[](const std::string& axis) const { return values_.at(axis); }

uint32_t Variant::Number(const std::string& axis) const { return std::stoul(values_.at(axis)); }

std::string Variant::Label() const {
  std::string label;
  for (const auto& [axis, value] : values_) {
    label += fmt::format("{}{}={}", label.empty() ? "" : ",", axis, value);
  }
  return label;
}

Variant Tune(const Tuning& tuning, std::map<std::string, std::string>& choices,
             const std::function<double(const Variant&)>& cost) {
  std::map<std::string, double> costs;
  const auto cost_once = [&](const Variant& variant) {
    const auto [entry, is_new] =
        costs.try_emplace(variant.Label(), std::numeric_limits<double>::infinity());
    try {
      if (is_new) entry->second = cost(variant);
    } catch (const Skip& skip) {
      // Ignore other skips. If no variant can run, the caller measures the last and least demanding
      // one, and reports its reason.
      if (skip.kind == SkipKind::kMemory || skip.kind == SkipKind::kBusy) throw;
    }
    return entry->second;
  };

  Variant best;
  for (const Axis& axis : tuning.axes) best.Set(axis.name, Candidates(tuning, axis, choices).at(0));
  // Chooses one axis's value. Returns false if none of the variants that it tried could run.
  const auto vary = [&](const Axis& axis) {
    const std::vector<std::string> values = Candidates(tuning, axis, choices);
    if (values.size() == 1) return true;
    for (const std::string& value : values) {
      Variant rival = best;
      rival.Set(axis.name, value);
      const double to_beat = cost_once(best) * kClearGain;
      if (cost_once(rival) < to_beat || std::isinf(to_beat)) best = rival;
    }
    return !std::isinf(cost_once(best));
  };
  // If none of an axis's values ran, a later axis's first value may have been the cause. So vary
  // such axes again at the end.
  std::vector<const Axis*> undecided;
  for (const Axis& axis : tuning.axes) {
    if (!vary(axis)) undecided.push_back(&axis);
  }
  for (const Axis* axis : undecided) vary(*axis);
  for (const Axis& axis : tuning.axes) choices[ChoiceKey(tuning, axis)] = best[axis.name];
  return best;
}

}  // namespace clgauge
