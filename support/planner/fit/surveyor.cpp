#include "support/planner/fit/surveyor.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/simulator/arithmetic.h"

namespace clgauge::drive {
namespace {

constexpr size_t kRunsKept = 6;
constexpr size_t kMaxFootprint = 1024;
constexpr size_t kMaxSought = 8;
// Less is what rounding leaves of a remainder that is written as `i - i / n * n`.
constexpr double kLeastRate = 1e-9;

}  // namespace

Surveyor::Surveyor(const LaunchProblem& problem, const std::vector<Knob>& knobs,
                   const LaunchSpec& launch, Survey& survey)
    : problem_(problem), launch_(launch), survey_(survey), slopes_(problem, knobs, launch.local) {}

void Surveyor::Start(const ItemId& id, Standing standing) {
  id_ = id;
  standing_ = standing;
  stored_ = false;
  slopes_.StartItem();
}

bool Surveyor::Finish() {
  for (auto& [region, offsets] : written_) {
    std::set<double>& footprint = survey_.footprints[region];
    if (offsets.size() > footprint.size()) footprint = std::move(offsets);
  }
  written_.clear();
  ++item_;
  return stored_;
}

void Surveyor::Before(const sim::Instruction& in, const Word* r) {
  using sim::Op;
  ++time_;
  if (slopes_.FollowPlain(in, r)) return;
  const Slope& a = slopes_.Of(in.a);
  const Slope& b = slopes_.Of(in.b);
  if (in.op == Op::kLoad || in.op == Op::kStore) {
    Access(in, in.a, r[in.a] + in.immediate, SizeOf(in.type), in.op == Op::kStore);
  } else if (in.op == Op::kCopy) {
    Access(in, in.b, r[in.b], in.immediate, false);
    Access(in, in.a, r[in.a], in.immediate, true);
  } else if (in.op == Op::kJumpIfZero || in.op == Op::kJumpUnlessZero) {
    survey_.needs_group |= a.Has(kSharedCause);
  } else if (in.op == Op::kEqual || in.op == Op::kNotEqual) {
    Seek(in, a, b, r[in.b]);
    Seek(in, b, a, r[in.a]);
    if (!IsReal(in.type) && (a.causes | b.causes) != 0 && !a.FollowsGroup() && !b.FollowsGroup())
      Compare(in, r);
  } else if (!IsReal(in.type) && (a.causes | b.causes) != 0) {
    if (in.op == Op::kLess || in.op == Op::kLessEqual || PicksAnOperand(in)) Compare(in, r);
    if (in.op == Op::kSubtract) Relate(a, b);
    if (in.op == Op::kDivide || in.op == Op::kRemainder) Divide(in, r);
  }
  slopes_.Follow(in, r);
}

Surveyor::Progress& Surveyor::ProgressOf(const sim::Instruction& in) {
  Progress& progress = progress_[&in];
  if (progress.item != item_) progress = {.item = item_};
  return progress;
}

void Surveyor::Access(const sim::Instruction& in, sim::Register pointer, Word address, size_t size,
                      bool stores) {
  const size_t region = sim::RegionOf(address);
  if (region >= problem_.kernel.code->regions.size()) return;
  const Slope& slope = slopes_.Of(pointer);
  survey_.needs_group |= slope.Has(kSharedCause);
  survey_.indexing |= slope.buffers;
  stored_ |= stores && slopes_.IsBuffer(region);
  if (standing_ != kInside || !(slopes_.IsBuffer(region) || (stores && slopes_.IsLocal(region))))
    return;
  const auto offset = static_cast<double>(sim::OffsetOf(address));
  const double end = offset + static_cast<double>(size);
  if (stores && written_[region].size() < kMaxFootprint) written_[region].insert(offset);

  Progress& progress = ProgressOf(in);
  if (progress.site == nullptr || progress.site->region != region) {
    progress.site = &survey_.sites[{&in, region}];
    progress.site->region = region;
    progress.site->stores |= stores;
  }
  Site& site = *progress.site;
  if (progress.time != 0 && end > progress.farthest) {
    ForEachBit(survey_.compared & ~site.loop_knobs,
               [&](size_t k) { site.loop_knobs |= KnobSet{compared_at_[k] > progress.time} << k; });
  }
  progress.farthest = std::max(progress.farthest, end);
  progress.time = time_;
  const bool begun = !site.runs.empty() && site.runs.back().item == item_;
  if (begun && site.runs.back().slope.HasSameRates(slope)) {
    site.runs.back().low = std::min(site.runs.back().low, offset);
    site.runs.back().end = std::max(site.runs.back().end, end);
    return;
  }
  if (begun && ++progress.runs > kRunsKept) site.runs.pop_back();
  site.runs.push_back({item_, offset, offset, end, slope});
}

void Surveyor::Divide(const sim::Instruction& in, const Word* r) {
  const Slope& dividend = slopes_.Of(in.a);
  const KnobSet knobs = slopes_.Of(in.b).Knobs();
  if (!dividend.FollowsGroup() || knobs == 0 || standing_ != kInside) return;
  if (in.op == sim::Op::kDivide) {
    double& largest = survey_.quotients[knobs];
    largest = std::max(largest, SignedValue(in.type, sim::Evaluate(in, r[in.a], r[in.b], 0)));
  }
  if (dividend.PerGroup(0) < kLeastRate || dividend.Has(kDataCause)) return;
  const double groups = SignedValue(in.type, r[in.b]) / dividend.PerGroup(0);
  if (groups > survey_.widest_cut.groups) survey_.widest_cut = {knobs | dividend.Knobs(), groups};
}

void Surveyor::Compare(const sim::Instruction& in, const Word* r) {
  const Slope& a = slopes_.Of(in.a);
  const Slope& b = slopes_.Of(in.b);
  Relate(a, b);
  const KnobSet knobs = a.Knobs() | b.Knobs();

  survey_.compared |= knobs;
  Slope slope;
  slope.SetSum(b, 1, a, -1);
  if (!slope.FollowsGroup()) {
    ForEachBit(knobs, [&](size_t k) { compared_at_[k] = time_; });
  } else if (!slope.Has(kDataCause)) {
    MeetLimit(in, slope, SignedValue(in.type, r[in.b]) - SignedValue(in.type, r[in.a]));
  }
}

// `gap` is the right side less the left.
void Surveyor::MeetLimit(const sim::Instruction& in, Slope& slope, double gap) {
  size_t d = 0;
  for (size_t other = 1; other < launch_.global.size(); ++other) {
    if (std::abs(slope.PerGroup(other)) > std::abs(slope.PerGroup(d))) d = other;
  }
  if (standing_ != kInside) {
    const auto known = survey_.limits.find(&in);
    if (standing_ == kDistant && id_[d] >= launch_.global[d] && known != survey_.limits.end())
      known->second.met_beyond = time_;
    return;
  }
  const double rate = std::abs(slope.PerGroup(d));
  if (rate == 0) return;
  // Turned so that it is positive on the near side, and only there.
  const bool ids_on_right = slope.PerGroup(d) > 0;
  if (ids_on_right) slope.SetSum(slope, -1, slope, 0);
  const bool is_clamp = in.op == sim::Op::kFunction;
  if (is_clamp && sim::Evaluate(in, 1, 2, 0) == 2) return;  // A maximum only sets a start.
  gap = (ids_on_right ? -gap : gap) + (is_clamp || ids_on_right == (in.op == sim::Op::kLess));

  Progress& progress = ProgressOf(in);
  const bool again = progress.limit != nullptr;
  if (!again) progress.limit = &survey_.limits[&in];
  Limit& limit = *progress.limit;
  const bool is_first = limit.near_items.empty() && limit.far_items.empty();
  const uint64_t group = id_[d] / launch_.local[d];
  const double groups = static_cast<double>(group) + gap / rate;
  if (is_first || groups > limit.groups) {
    limit.dimension = d;
    limit.groups = groups;
    limit.gap = slope;
  }
  limit.knobs |= slope.Knobs();
  limit.is_clamp = is_clamp;
  const uint64_t launched = launch_.global[d] / launch_.local[d];
  limit.strides |= again && progress.gap - gap >= rate * static_cast<double>(launched);
  progress.gap = gap;
  if (!std::exchange(gap > 0 ? progress.was_near : progress.was_far, true)) {
    (gap > 0 ? limit.near_items : limit.far_items).insert(item_);
  }
}

void Surveyor::Seek(const sim::Instruction& in, const Slope& element, const Slope& other,
                    Word value) {
  const uint64_t varying = other.causes & ~(uint64_t{other.Knobs()} << kKnobCause);
  if (element.source == 0 || varying != 0) return;
  const size_t parameter = sim::RegionOf(element.source) - 1;
  const ElementType& type = problem_.kernel.signature.parameters[parameter].element;
  if (type.fields.empty() || IsReal(type.fields[0].scalar) != IsReal(in.type)) return;
  std::set<Number>& sought = survey_.sought[parameter];
  if (sought.size() == kMaxSought) return;
  const Scalar scalar = type.fields[0].scalar;
  if (!IsReal(scalar)) {
    value = FromInteger(scalar, value);
    sought.insert(IsSigned(scalar) ? static_cast<Number>(AsSigned(value)) : value);
  } else if (std::isfinite(AsReal(value))) {
    sought.insert(AsReal(value));
  }
}

void Surveyor::Relate(const Slope& a, const Slope& b) {
  if (a.source == 0 || sim::RegionOf(a.source) != sim::RegionOf(b.source)) return;
  const size_t parameter = sim::RegionOf(a.source) - 1;
  const Word apart = std::max(a.source, b.source) - std::min(a.source, b.source);
  if (apart == problem_.kernel.signature.parameters[parameter].element.size) {
    survey_.differenced |= uint64_t{1} << parameter % 64;
  }
}

}  // namespace clgauge::drive
