// The walker's loops. Where a loop's counters take equal steps, any trip can be run out of turn.
#include <algorithm>
#include <utility>

#include "support/planner/count/walker.h"

namespace clgauge::drive::count {
namespace {

constexpr int64_t kFirstTrips = 3;  // They show the steps.
constexpr int64_t kFewestTripsToPass = 8;
constexpr int64_t kMostTrips = int64_t{1} << 40;
constexpr int kMostFailures = 4;

}  // namespace

// A tile's inner loops are the same in every work-item and for every tile, so they run once.
size_t Walker::RunLoop(size_t number, Tally& tally) {
  const Loop& loop = loops_[number];
  const auto is_plain = [&](sim::Register r) { return origins_[r] == 0; };
  if (!loop.is_self_contained || !std::ranges::all_of(loop.deciding, is_plain)) {
    return RunTrips(number, tally);
  }
  std::vector<Word> key = {number};
  for (const sim::Register r : loop.deciding) key.push_back(values_[r]);
  if (const auto found = summaries_.find(key); found != summaries_.end()) {
    tally.Add(found->second.tally);
    for (const sim::Register r : loop.written) origins_[r] = kUnknown;
    for (const size_t region : found->second.stored_regions) region_origins_[region] = kUnknown;
    return found->second.exit;
  }
  const int64_t start = effort_.steps_left;
  const uint64_t accesses = buffer_accesses_;
  Summary summary;
  const size_t exit = summary.exit = RunTrips(number, summary.tally);
  tally.Add(summary.tally);
  // A loop without flops may well be making a table of indices.
  if (exit != kLost && accesses == buffer_accesses_ && summary.tally.flops > 0) {
    summary.stored_regions = RegionsStoredSince(start);
    summaries_.emplace(std::move(key), std::move(summary));
  }
  return exit;
}

size_t Walker::RunTrips(size_t number, Tally& tally) {
  const Loop& loop = loops_[number];
  const int64_t start = effort_.steps_left;
  std::vector<Tally> first_trips;
  std::vector<Word> history;  // The carried registers after each of those.
  size_t next = loop.head;
  while (next == loop.head && std::ssize(first_trips) < kFirstTrips) {
    next = Run(loop.head, loop.last, first_trips.emplace_back());
    for (const sim::Register r : loop.carried) history.push_back(values_[r]);
  }
  bool has_passed = false;
  if (next == loop.head && failures_[number] < kMostFailures) {
    const State before = Save();
    std::vector<std::pair<sim::Register, Word>> steps;
    std::vector<uint8_t> origins;
    for (size_t i = 0, n = loop.carried.size(); i < n; ++i) {
      const Word step = history[n + i] - history[i];
      const uint8_t origin = origins_[loop.carried[i]];
      if (history[2 * n + i] - history[n + i] != step || (origin & kUnknown) != 0) continue;
      steps.emplace_back(loop.carried[i], step);
      origins.push_back(origin);
    }
    for (const sim::Register r : loop.written) origins_[r] = kUnknown;
    for (size_t i = 0; i < steps.size(); ++i) origins_[steps[i].first] = origins[i];
    for (const size_t region : RegionsStoredSince(start)) region_origins_[region] = kUnknown;
    const bool was_probing = std::exchange(is_probing_, true);
    has_passed = PassOver({loop, Save(), std::move(steps)}, first_trips, tally);
    is_probing_ = was_probing;
    if (!has_passed) Restore(before);
  }
  if (!has_passed) {
    for (const Tally& trip : first_trips) tally.Add(trip);
  }
  while (next == loop.head) next = Run(loop.head, loop.last, tally);
  return next;
}

bool Walker::PassOver(const Course& course, const std::vector<Tally>& first_trips, Tally& tally) {
  const Loop& loop = course.loop;
  const auto fail = [&] {
    ++failures_[&loop - loops_.data()];
    return false;
  };
  const bool by_test_alone = loop.exits == 1 && loop.body != loop.head;
  bool ends_by_data = false;
  const std::optional<int64_t> trips = CountTrips(course, by_test_alone, ends_by_data);
  if (!trips || ends_by_data) return fail();
  if (*trips < kFewestTripsToPass) return false;
  const auto is_store = [](const Pattern& p) { return p.writes; };
  // A trip may read what the one before has stored.
  const int64_t lead = std::ranges::any_of(first_trips.back().footprint, is_store) ? 1 : 0;
  const int64_t start = effort_.steps_left;
  const auto sample = [&](int64_t trip) -> std::optional<Tally> {
    if (trip < kFirstTrips) return first_trips[trip];
    const int64_t from = std::max(trip - lead, kFirstTrips);
    MoveTo(course, from);
    Tally one;
    for (int64_t n = from; n <= trip; ++n) {
      one = {};
      if (Run(loop.head, loop.last, one) != loop.head) return std::nullopt;
    }
    for (const auto& [r, step] : course.steps) {
      const Word expected = course.state.values[r] + step * (trip + 1 - kFirstTrips);
      if (values_[r] != expected) return std::nullopt;
    }
    return one;
  };
  const std::optional<Tally> sum = Sweep(*trips, effort_, sample);
  if (!sum) return fail();
  tally.Add(*sum);
  MoveTo(course, *trips);
  for (const size_t region : RegionsStoredSince(start)) region_origins_[region] = kUnknown;
  return true;
}

// Doubles the trip's number until the loop has ended, and then halves the gap.
std::optional<int64_t> Walker::CountTrips(const Course& course, bool by_test_alone,
                                          bool& is_by_data) {
  const Loop& loop = course.loop;
  int64_t made = kFirstTrips - 1;
  int64_t beyond = 0;
  bool is_lost = false;
  while (beyond != made + 1) {
    if (made > kMostTrips) return std::nullopt;
    const int64_t trip = beyond == 0 ? 2 * made : (made + beyond) / 2;
    MoveTo(course, trip);
    Tally ignored;
    const size_t next = Run(loop.head, by_test_alone ? loop.body - 1 : loop.last, ignored);
    if (ignored.is_by_data) is_by_data = true;
    if (next == (by_test_alone ? loop.body : loop.head)) {
      made = trip;
    } else {
      beyond = trip;
      is_lost = next == kLost;  // Far beyond the end, that is to be expected.
    }
  }
  return is_lost ? std::nullopt : std::optional(beyond);
}

void Walker::MoveTo(const Course& course, int64_t trip) {
  Restore(course.state);
  for (const auto& [r, step] : course.steps) values_[r] += step * (trip - kFirstTrips);
}

Walker::State Walker::Save() const {
  const size_t count = code_.register_count;
  return {
      {values_, values_ + count}, {origins_, origins_ + count}, region_origins_, stores_.size()};
}

void Walker::Restore(const State& state) {
  effort_.Spend(4 + state.values.size() / 32);
  std::ranges::copy(state.values, values_);
  std::ranges::copy(state.origins, origins_);
  region_origins_ = state.region_origins;
  stores_.resize(state.store_count);
}

std::vector<size_t> Walker::RegionsStoredSince(int64_t steps_left) const {
  std::vector<size_t> regions;
  for (size_t i = 0; i < stored_at_.size(); ++i) {
    if (stored_at_[i] < steps_left) regions.push_back(i);
  }
  return regions;
}

}  // namespace clgauge::drive::count
