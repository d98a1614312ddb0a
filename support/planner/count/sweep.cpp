#include "support/planner/count/sweep.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "support/job/argument.h"

namespace clgauge::drive::count {
namespace {

constexpr int64_t kShortestStretch = 5;
constexpr int64_t kRim = 4;  // Clamped indices bend the line this near to the ends.
constexpr double kFlopTolerance = 0.002;
constexpr int kMaxCutsByData = 8;
constexpr int64_t kDataProbes = 64;
constexpr int64_t kFewestDataProbes = 2;
// What the bookkeeping costs, in steps.
constexpr uint64_t kSampleSteps = 40;
constexpr uint64_t kPatternSteps = 15;

bool AreAlike(const Tally& a, const Tally& b) {
  return a.ways == b.ways &&
         std::ranges::equal(a.footprint, b.footprint, [](const Pattern& p, const Pattern& q) {
           return p.parameter == q.parameter && p.site == q.site && p.writes == q.writes &&
                  p.rank == q.rank;
         });
}

// The pattern at `at` on the line from `a` at 0 to `b` at `length`.
Pattern Between(Pattern a, const Pattern& b, int64_t at, int64_t length) {
  const auto move = [&](int64_t& from, int64_t to) { from += (to - from) / length * at; };
  move(a.start, b.start);
  move(a.width, b.width);
  for (size_t i = 0; i < a.rank; ++i) {
    move(a.axes[i].stride, b.axes[i].stride);
    move(a.axes[i].count, b.axes[i].count);
  }
  return a;
}

// Through three samples: at 0, `middle` and `length`.
class Parabola {
 public:
  Parabola(double first, double inner, double last, int64_t middle, int64_t length)
      : middle_(static_cast<double>(middle)),
        length_(static_cast<double>(length)),
        first_(first),
        slope_((inner - first) / middle_),
        bend_(((last - first) / length_ - slope_) / (length_ - middle_)) {}

  bool Meets(int64_t at, double value) const {
    const auto x = static_cast<double>(at);
    return std::abs(first_ + x * (slope_ + bend_ * (x - middle_)) - value) <=
           kFlopTolerance * value + 1e-6;
  }

  double Sum() const {
    const double bent = bend_ * ((2 * length_ + 1) / 3 - middle_);
    return (length_ + 1) * (first_ + length_ / 2 * (slope_ + bent));
  }

 private:
  double middle_;
  double length_;
  double first_;
  double slope_;
  double bend_;
};

class Sweeper {
 public:
  Sweeper(Effort& effort, const std::function<std::optional<Tally>(int64_t)>& sample)
      : effort_(effort), sample_(sample) {}

  std::optional<Tally> Sum(int64_t count) {
    pending_ = {{0, count - 1}};
    while (!pending_.empty() && !has_failed_) {
      const auto [low, high] = pending_.back();
      pending_.pop_back();
      Settle(low, high);
    }
    if (has_failed_) return std::nullopt;
    Tidy(total_.footprint);
    return std::move(total_);
  }

 private:
  const Tally& At(int64_t i) {
    const auto [entry, added] = samples_.try_emplace(i);
    if (!added || has_failed_) return entry->second;
    std::optional<Tally> tally = sample_(i);
    has_failed_ = !tally;
    if (tally) entry->second = std::move(*tally);
    effort_.Spend(kSampleSteps + kPatternSteps * entry->second.footprint.size());
    Tidy(entry->second.footprint);
    return entry->second;
  }

  void Settle(int64_t low, int64_t high) {
    if (high - low + 1 < kShortestStretch) {
      for (int64_t i = low; i <= high; ++i) total_.Add(At(i));
      return;
    }
    const bool are_alike = AreAlike(At(low), At(high));
    if (are_alike && Interpolate(low, high)) return;
    if (At(low).is_by_data && At(high).is_by_data && ++cuts_by_data_ > kMaxCutsByData) {
      has_failed_ = true;
    } else if (are_alike && high - low > 4 * kRim && !std::exchange(has_cut_rims_, true)) {
      pending_.insert(pending_.end(),
                      {{low, low + kRim - 1}, {high - kRim + 1, high}, {low + kRim, high - kRim}});
    } else {
      const int64_t cut = are_alike ? (low + high) / 2 : LastAlike(low, high);
      pending_.insert(pending_.end(), {{cut + 1, high}, {low, cut}});
    }
  }

  // Most often it is just one of the ends that differs.
  int64_t LastAlike(int64_t low, int64_t high) {
    const Tally& first = At(low);
    for (int tries = 0; high - low > 1; ++tries) {
      const int64_t next = tries == 0 ? low + 1 : tries == 1 ? high - 1 : (low + high) / 2;
      (AreAlike(first, At(next)) ? low : high) = next;
    }
    return low;
  }

  // Adds the stretch, if samples inside it bear out its ends.
  bool Interpolate(int64_t low, int64_t high) {
    const int64_t length = high - low;
    int64_t middle = length / 2 | 1;  // Out of step with what alternates.
    if (middle % 3 == 0 && middle + 2 < length) middle += 2;
    if (!IsOnLine(low, high, length) || !IsOnLine(low, high, middle)) return false;
    const auto parabola = [&](double Tally::*part) {
      return Parabola(At(low).*part, At(low + middle).*part, At(high).*part, middle, length);
    };
    const Parabola flops = parabola(&Tally::flops);
    const Parabola doubles = parabola(&Tally::double_flops);
    const auto fits = [&](int64_t at) {
      return IsOnLine(low, high, at) && flops.Meets(at, At(low + at).flops) &&
             doubles.Meets(at, At(low + at).double_flops);
    };
    const auto random = [&](int64_t salt, int64_t below) {
      return static_cast<int64_t>(Scramble(Scramble(effort_.steps_left) + salt) % below);
    };
    if (!fits(1 + length / 8 + random(0, length / 4))) return false;
    const bool is_by_data =
        At(low).is_by_data || At(low + middle).is_by_data || At(high).is_by_data;
    if (is_by_data) {
      const int64_t probes = std::clamp(effort_.data_probes_left, kFewestDataProbes, kDataProbes);
      effort_.data_probes_left -= std::min(probes, length);
      for (int64_t n = 0; n < probes; ++n) {
        if (!fits(random(n, length))) return false;
      }
    }
    total_.Add({flops.Sum(), doubles.Sum(), {}, At(low).ways, is_by_data});
    for (size_t i = 0; i < At(low).footprint.size(); ++i) {
      AddLine(At(low).footprint[i], At(high).footprint[i], length);
    }
    return true;
  }

  bool IsOnLine(int64_t low, int64_t high, int64_t at) {
    const Footprint& first = At(low).footprint;
    const Footprint& last = At(high).footprint;
    const Tally& inner = At(low + at);
    if (!AreAlike(At(low), inner)) return false;
    for (size_t i = 0; i < first.size(); ++i) {
      if (Between(first[i], last[i], at, high - low) != inner.footprint[i]) return false;
    }
    return true;
  }

  void AddLine(Pattern first, const Pattern& last, int64_t length) {
    const int64_t stride = (last.start - first.start) / length;
    if (first.width == last.width && first.axes == last.axes) {
      first.Repeat(stride, length + 1);
    } else if (first.axes == last.axes && std::abs(stride) <= std::min(first.width, last.width)) {
      const int64_t end = std::max(first.start + first.width, last.start + last.width);
      first.start = std::min(first.start, last.start);
      first.width = end - first.start;
    } else {  // Such as the rows of a triangle.
      effort_.Spend(kPatternSteps * length);
      for (int64_t at = 1; at <= length; ++at) {
        total_.footprint.push_back(Between(first, last, at, length));
      }
    }
    total_.footprint.push_back(first);
  }

  Effort& effort_;
  const std::function<std::optional<Tally>(int64_t)>& sample_;
  std::map<int64_t, Tally> samples_;
  std::vector<std::pair<int64_t, int64_t>> pending_;
  Tally total_;
  int cuts_by_data_ = 0;
  bool has_cut_rims_ = false;
  bool has_failed_ = false;
};

}  // namespace

void Tally::Add(const Tally& other) {
  flops += other.flops;
  double_flops += other.double_flops;
  footprint.insert(footprint.end(), other.footprint.begin(), other.footprint.end());
  ways |= other.ways;
  is_by_data |= other.is_by_data;
}

std::optional<Tally> Sweep(int64_t count, Effort& effort,
                           const std::function<std::optional<Tally>(int64_t)>& sample) {
  return Sweeper(effort, sample).Sum(count);
}

}  // namespace clgauge::drive::count
