#include "support/planner/search/search.h"

#include <algorithm>
#include <map>
#include <utility>

#include "support/job/argument.h"

namespace clgauge::drive {
namespace {

struct Effort {
  uint64_t sample_steps;
  uint64_t total_steps;
  uint64_t most_steps;  // While no launch will do, or when the total allows only a few attempts.
};
constexpr Effort kQuickEffort = {2'000'000, 150'000'000, 400'000'000};
constexpr Effort kUsualEffort = {10'000'000, 150'000'000, 500'000'000};
constexpr Effort kLongKernelEffort = {120'000'000, 150'000'000, 150'000'000};
constexpr Effort kAloneEffort = {60'000'000, 30'000'000, 30'000'000};
constexpr uint64_t kSetUpStepsPerArgument = 1000;
constexpr int kMaxVerifications = 6;
constexpr int kMaxKicks = 40;
constexpr size_t kFewAttempts = 150;
constexpr double kTolerableSizePenalty = 6;

struct Entry : Attempt {
  Candidate candidate;
  bool good = false;  // Flawless, of modest size, and it reaches most of the kernel.
};

bool IsThorough(const sim::Trace& t) {
  return IsUsable(t) && !HasHazard(t) && t.loops_entered == 1 && t.coverage >= 0.75;
}

class Search {
 public:
  Search(const Trials& trials, const LaunchSpace& space, Effort effort)
      : trials_(trials), space_(space), effort_(effort) {}

  Entry Run() {
    std::vector<Candidate> starts = space_.Starts();
    if (!Try(starts[0]).good) {
      for (const Candidate& start : starts) {
        if (!Spent()) Try(start);
      }
      std::erase_if(starts, [&](const Candidate& c) { return !attempts_.contains(c); });
      std::stable_sort(starts.begin(), starts.end(), [&](const Candidate& a, const Candidate& b) {
        return attempts_.at(a).score > attempts_.at(b).score;
      });
    }
    for (const Candidate& start : starts) {
      Climb(start);
      if (BestVerified().good || Spent()) return BestVerified();
    }
    for (int kick = 0; kick < kMaxKicks && !Spent() && !BestVerified().good; ++kick) {
      Climb(Kicked(Best().candidate, kick));
    }
    return BestVerified();
  }

  bool MetLongRun() const {
    return std::any_of(attempts_.begin(), attempts_.end(),
                       [](const auto& t) { return t.second.trace.too_long; });
  }

 private:
  // Once a launch would do, improving it is worth only part of the effort.
  bool Spent() const {
    if (found_good_) return steps_ > effort_.total_steps / 6;
    if (!found_usable_)
      return steps_ > (found_finite_ ? effort_.most_steps : effort_.total_steps / 2);
    return steps_ >
           (attempts_.size() < kFewAttempts ? effort_.most_steps : effort_.total_steps / 2);
  }

  const Entry& Try(const Candidate& candidate) {
    const auto [entry, added] = attempts_.try_emplace(candidate);
    Entry& attempt = entry->second;
    if (!added) return attempt;
    const LaunchSpec launch = space_.LaunchFor(candidate);
    attempt = {whole_launches_ ? trials_.Whole(launch, 3 * effort_.sample_steps)
                               : trials_.Sample(launch, effort_.sample_steps),
               candidate};
    attempt.score -= space_.Cost(candidate);
    steps_ += attempt.trace.steps + kSetUpStepsPerArgument * (launch.args.size() + 1);
    found_finite_ |= !attempt.trace.too_long && attempt.trace.items_accessing > 0;
    found_usable_ |= IsUsable(attempt.trace);
    attempt.good =
        IsThorough(attempt.trace) && trials_.SizePenalty(attempt) < kTolerableSizePenalty;
    found_good_ |= attempt.good;
    return attempt;
  }

  // Takes the best option of one choice after another, until none gains.
  void Climb(Candidate current) {
    double score = Try(current).score;
    for (bool gained = true; gained;) {
      gained = false;
      for (size_t choice = 0; choice < space_.ChoiceCount(); ++choice) {
        Candidate next = current;
        for (next[choice] = 0; next[choice] < space_.OptionCount(choice); ++next[choice]) {
          if (Spent()) return Simplify(current);
          if (kTopScore - space_.Cost(next) <= score || Try(next).score <= score) continue;
          current = next;
          score = Try(next).score;
          gained = true;
        }
      }
    }
  }

  // With no effort left for a climb, undoes the choices that were only steps on the way.
  void Simplify(Candidate current) {
    const Candidate natural = space_.Starts()[0];
    const uint64_t limit = steps_ + effort_.total_steps / 4;
    for (size_t choice = 0; choice < current.size() && steps_ < limit; ++choice) {
      if (!IsUsable(Try(current).trace)) return;
      Candidate next = current;
      next[choice] = natural[choice];
      if (Try(next).score > Try(current).score) current = next;
    }
  }

  // Changes several choices at once, to leave a peak that no single change improves.
  Candidate Kicked(Candidate candidate, int kick) const {
    for (uint64_t i = 0; i < 2 + candidate.size() / 4; ++i) {
      const uint64_t random = Scramble(Scramble(kick) + i);
      const size_t choice = random % candidate.size();
      candidate[choice] = (random >> 32) % space_.OptionCount(choice);
    }
    return candidate;
  }

  Entry& Best() {
    return std::max_element(
               attempts_.begin(), attempts_.end(),
               [](const auto& a, const auto& b) { return a.second.score < b.second.score; })
        ->second;
  }

  // A sample can miss a flaw, so the leader is simulated in full until one keeps its lead.
  const Entry& BestVerified() {
    for (int round = 0; round < kMaxVerifications && !Best().verified; ++round) Verify(Best());
    if (Best().verified) return Best();
    // The samples mislead for this kernel: go on without them.
    whole_launches_ = true;
    std::erase_if(attempts_, [](const auto& entry) { return !entry.second.verified; });
    steps_ = 0;
    found_good_ = found_usable_ = false;
    Climb(Best().candidate);
    for (auto& [candidate, attempt] : attempts_) attempt.verified = true;
    return Best();
  }

  void Verify(Entry& attempt) {
    const bool ran = attempt.trace.faults.empty() && !attempt.trace.too_long;
    trials_.Verify(attempt);
    attempt.good &= IsUsable(attempt.trace) && !HasHazard(attempt.trace);
    if (ran) found_good_ = attempt.good;
  }

  const Trials& trials_;
  const LaunchSpace& space_;
  Effort effort_;
  std::map<Candidate, Entry> attempts_;
  uint64_t steps_ = 0;
  bool found_finite_ = false;
  bool found_usable_ = false;
  bool found_good_ = false;
  bool whole_launches_ = false;
};

}  // namespace

Attempt SearchLaunch(const Trials& trials, const LaunchSpace& space) {
  if (trials.sized)
    return Search(trials, space, trials.alone ? kAloneEffort : kLongKernelEffort).Run();
  // Cutting attempts short leaves effort for more of them, so longer ones come only when needed.
  Search quick(trials, space, kQuickEffort);
  Entry best = quick.Run();
  if (best.good || !quick.MetLongRun()) return best;
  Search usual(trials, space, kUsualEffort);
  if (Entry other = usual.Run(); other.score > best.score) best = std::move(other);
  if (IsUsable(best.trace) || !usual.MetLongRun()) return best;
  Entry longer = Search(trials, space, kLongKernelEffort).Run();
  return IsUsable(longer.trace) ? longer : best;
}

}  // namespace clgauge::drive
