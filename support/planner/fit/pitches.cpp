#include "support/planner/fit/pitches.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace clgauge::drive {
namespace {

using Sites = std::vector<const Site*>;

double CommonMeasure(double a, double b) {
  while (b > 1e-4) a = std::exchange(b, std::abs(std::remainder(a, b)));
  return a;
}

bool DifferOnlyIn(size_t d, const ItemId& a, const ItemId& b) {
  return a[d] != b[d] && a[(d + 1) % 3] == b[(d + 1) % 3] && a[(d + 2) % 3] == b[(d + 2) % 3];
}

std::vector<const Run*> FirstRuns(const Site& site) {
  std::vector<const Run*> firsts;
  for (const Run& run : site.runs) {
    if (firsts.empty() || firsts.back()->item != run.item) firsts.push_back(&run);
  }
  return firsts;
}

// A pitch such as `width + 2` is more than its multiple of the knob. The distances between
// accesses that differ in their row alone tell, if most of them agree.
double MeasuredPitch(const Survey& survey, const Sites& sites, const Pitch& pitch) {
  std::map<double, size_t> votes;
  size_t total = 0;
  const auto vote = [&](const Run& a, const Run& b) {
    const double rows =
        (b.slope.PerKnob(pitch.knob) - a.slope.PerKnob(pitch.knob)) / pitch.per_unit;
    if (rows == 0) return;
    ++votes[(b.first - a.first) / rows];
    ++total;
  };
  for (const Site* site : sites) {
    for (size_t i = 1; i < site->runs.size(); ++i) {
      const Run& a = site->runs[i - 1];
      const Run& b = site->runs[i];
      if (a.item == b.item) vote(a, b);
    }
    const std::vector<const Run*> firsts = FirstRuns(*site);
    for (size_t i = 1; i < firsts.size(); ++i) {
      for (size_t d = 0; d < 3; ++d) {
        if (DifferOnlyIn(d, survey.items[firsts[i - 1]->item].id, survey.items[firsts[i]->item].id))
          vote(*firsts[i - 1], *firsts[i]);
      }
    }
  }
  for (const auto& [bytes, count] : votes) {
    if (2 * count > total && bytes == std::floor(bytes) && bytes > pitch.bytes / 2) return bytes;
  }
  return pitch.bytes;
}

std::optional<Pitch> PitchOf(const Survey& survey, const Sites& sites, size_t knob) {
  Pitch pitch{.region = sites[0]->region, .knob = knob};
  std::set<double> multiples;
  for (const Site* site : sites) {
    for (const Run& run : site->runs) {
      multiples.insert(run.slope.PerKnob(knob));
      pitch.in_one_site |= run.slope.PerKnob(knob) != site->runs[0].slope.PerKnob(knob);
      pitch.follows_data |= run.slope.Has(kDataCause);
    }
    pitch.is_written |= site->stores;
  }
  const double least = *multiples.begin();
  for (const double multiple : multiples)
    pitch.per_unit = CommonMeasure(multiple - least, pitch.per_unit);
  if (multiples.size() < 2 || pitch.per_unit < 1e-2 || survey.values[knob] < 1) return std::nullopt;
  pitch.first_row = least / pitch.per_unit;
  pitch.rows = std::round((*multiples.rbegin() - least) / pitch.per_unit) + 1;
  const bool are_planes = least == 0 && pitch.rows == static_cast<double>(multiples.size()) &&
                          (pitch.rows > 2 || pitch.is_written);
  if (!pitch.in_one_site && !are_planes) return std::nullopt;
  // An index that is clamped to `n - 1` holds n once or not at all, and n is no pitch for that.
  const bool is_clamp =
      multiples.size() == 2 && pitch.in_one_site && (survey.compared >> knob & 1) != 0;
  if (is_clamp) return std::nullopt;
  pitch.bytes = pitch.per_unit * survey.values[knob];
  pitch.bytes = MeasuredPitch(survey, sites, pitch);
  return pitch;
}

// A row is told by its multiples of this pitch and of the longer ones.
void MeasureRows(const Sites& sites, const std::vector<Pitch>& all, Pitch& pitch) {
  std::map<std::vector<double>, std::pair<double, double>> rows;
  KnobSet telling = 0;
  for (const Pitch& other : all) telling |= KnobSet{other.bytes >= pitch.bytes} << other.knob;
  std::vector<double> key;
  for (const Site* site : sites) {
    for (const Run& run : site->runs) {
      key.clear();
      ForEachBit(telling, [&](size_t k) { key.push_back(run.slope.PerKnob(k)); });
      auto& [low, end] = rows.try_emplace(key, run.low, run.end).first->second;
      low = std::min(low, run.low);
      end = std::max(end, run.end);
      if (run.end - run.low > sizeof(double)) pitch.span_knobs |= site->loop_knobs;
      pitch.span_knobs |= run.slope.Knobs();
    }
  }
  pitch.span_knobs &= ~telling;
  for (const auto& [multiples, row] : rows) {
    if (row.second - row.first <= pitch.span) continue;
    pitch.span = row.second - row.first;
    pitch.margin = std::fmod(std::max(row.first, 0.0), pitch.bytes);
  }
}

// The widest step of a work-item within the step of a group.
double StepWithin(const Survey& survey, const Slope& slope, double per_group) {
  double widest = 0;
  for (size_t d = 0; d < survey.local.size(); ++d) {
    const double step = std::abs(slope.PerLocalId(d));
    if (survey.local[d] > 1 && step < per_group) widest = std::max(widest, step);
  }
  return widest > 0 ? widest : per_group;
}

void FindMotions(const Survey& survey, const Sites& sites, size_t d, Pitch& pitch) {
  for (const Site* site : sites) {
    const std::vector<const Run*> firsts = FirstRuns(*site);
    const bool is_crossed = site->IsCrossed(survey.local);
    const Run* moving = nullptr;
    std::optional<bool> seen_to_change;
    for (const Run* a : firsts) {
      for (const Run* b : firsts) {
        const ItemId& from = survey.items[a->item].id;
        const ItemId& to = survey.items[b->item].id;
        if (!DifferOnlyIn(d, from, to)) continue;
        if (a->slope.PerGroup(d) != 0) moving = a;
        if (is_crossed && from[d] % survey.local[d] != to[d] % survey.local[d]) continue;
        seen_to_change = seen_to_change.value_or(false) ||
                         a->slope.PerKnob(pitch.knob) != b->slope.PerKnob(pitch.knob);
      }
    }
    if (moving == nullptr) continue;
    Motion motion{d, std::abs(moving->slope.PerGroup(d)), std::abs(moving->slope.PerLocalId(d))};
    if (is_crossed) motion.per_item = StepWithin(survey, moving->slope, motion.per_group);
    const bool changes_row = seen_to_change.value_or(motion.per_group > pitch.bytes);
    std::optional<Motion>& known = changes_row ? pitch.across : pitch.along;
    // Along a row the widest steps count, unless they belong to a longer pitch. Across, the least.
    if (!changes_row && motion.per_item >= pitch.bytes && known) continue;
    if (!known || (motion.per_group > known->per_group) != changes_row) known = motion;
  }
}

}  // namespace

std::vector<Pitch> FindPitches(const Survey& survey, const Sites& sites, size_t dimensions) {
  KnobSet knobs = 0;
  for (const Site* site : sites) {
    for (const Run& run : site->runs) knobs |= run.slope.Knobs();
  }
  std::vector<Pitch> pitches;
  ForEachBit(knobs, [&](size_t k) {
    if (const auto pitch = PitchOf(survey, sites, k)) pitches.push_back(*pitch);
  });
  for (Pitch& pitch : pitches) {
    for (const Site* site : sites) {
      Pitch single = pitch;
      MeasureRows({site}, pitches, single);
      pitch.site_span = std::max(pitch.site_span, single.span);
    }
    MeasureRows(sites, pitches, pitch);
    for (size_t d = 0; d < dimensions; ++d) FindMotions(survey, sites, d, pitch);
    if (pitch.along && pitch.along->per_item > pitch.span) pitch.along.reset();
    if (!pitch.along) continue;
    // The last work-item has its whole share of the row, whether or not it was seen to use it.
    const double whole = std::ceil(pitch.span / pitch.along->per_group) * pitch.along->per_group;
    if (whole - pitch.span < pitch.along->per_item && pitch.span != pitch.bytes) pitch.span = whole;
  }
  return pitches;
}

}  // namespace clgauge::drive
