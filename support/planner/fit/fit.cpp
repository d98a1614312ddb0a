#include "support/planner/fit/fit.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "support/planner/fit/moves.h"
#include "support/planner/search/values.h"

namespace clgauge::drive {
namespace {

// In the points of the search's score: for any misfit, and for each doubling of it. One that is
// certain outweighs a race, so that no race is avoided by leaving the work undone.
constexpr double kCertainPoints = 40;
constexpr double kCustomPoints = 10;
constexpr double kResizePoints = 3;
constexpr double kOddSizePoints = 8;
constexpr double kLeastGain = 0.5;

constexpr int kMaxRounds = 8;
constexpr size_t kSamplesPerRound = 4;
constexpr uint64_t kFitSteps = 25'000'000;
// An observed instruction takes about as long as this many plain ones.
constexpr uint64_t kSurveyedStep = 4;
constexpr uint64_t kOpenItemSteps = 300'000;
constexpr uint64_t kSizedItemSteps = 12'000'000;
constexpr uint64_t kOpenSampleSteps = 10'000'000;
constexpr uint64_t kSizedSampleSteps = 120'000'000;
constexpr double kHeavySteps = 25e6;

double PointsOf(const Misfit& misfit) {
  const double doublings = std::abs(std::log2(misfit.ratio));
  return misfit.certain || misfit.comes_first ? kCertainPoints * (0.5 + doublings)
                                              : kCustomPoints * (0.25 + doublings);
}

bool IsWorse(const sim::Trace& t, const sim::Trace& before) {
  return !IsUsable(t) || t.diverged > before.diverged ||
         t.divided_by_zero > before.divided_by_zero ||
         (t.uninitialized_reads > 0 && before.uninitialized_reads == 0) ||
         t.loops_entered < before.loops_entered || t.coverage < before.coverage - 0.1;
}

class Fitting {
 public:
  Fitting(const Trials& trials, const LaunchSpec& start)
      : trials_(trials), problem_(trials.problem), knobs_(KnobsOf(problem_)), start_(start) {}

  struct State {
    Attempt attempt;
    std::vector<double> values;
    std::vector<Misfit> misfits;
    double points = 0;  // Lost to misfits, small values and distance from the start.

    double Merit() const { return attempt.score - points; }
  };

  State Look(const LaunchSpec& launch) {
    const Survey survey =
        SurveyLaunch(problem_, knobs_, launch, trials_.sized ? kSizedItemSteps : kOpenItemSteps);
    steps_ += kSurveyedStep * survey.steps;
    State state{
        {.launch = launch}, survey.values, Inquire(problem_, knobs_, launch, survey).misfits};
    for (const Misfit& misfit : state.misfits) state.points += PointsOf(misfit);
    for (size_t k = 0; k < knobs_.size(); ++k) {
      if (knobs_[k].given) continue;
      const bool is_size = (survey.compared >> k & 1) != 0;
      state.points +=
          SmallValueCost(is_size ? knobs_[k].role : sim::Role::kPosition, state.values[k]);
      const bool is_odd = state.values[k] > 16 && std::fmod(state.values[k], 2) != 0;
      if (is_odd) state.points += kOddSizePoints;
    }
    for (size_t d = 0; d < launch.global.size() && !trials_.sized; ++d) {
      state.points +=
          kResizePoints * std::abs(std::log2(launch.global[d]) - std::log2(start_.global[d]));
      if (launch.global[d] == 1 && start_.global[d] > 1) state.points += 100;
    }
    return state;
  }

  void Sample(State& state) {
    state.attempt =
        trials_.Sample(state.attempt.launch, trials_.sized ? kSizedSampleSteps : kOpenSampleSteps);
    steps_ += state.attempt.trace.steps;
    // Size counts for less, as it is dealt with afterwards, by shrinking the whole problem.
    if (trials_.SizePenalty(state.attempt) < kUselessPenalty / 2)
      state.attempt.score += 0.5 * trials_.SizePenalty(state.attempt);
  }

  // Appends each better state to `path`, whose last has been sampled.
  void Descend(std::vector<State>& path) {
    for (int round = 0; round < kMaxRounds; ++round) {
      std::optional<State> better = BestMove(path.back());
      if (!better) return;
      path.push_back(std::move(*better));
    }
  }

  // Halves a problem that fitting has made too heavy to simulate, and fits its scalars again.
  void Shrink(std::vector<State>& path) {
    while (!trials_.sized && EstimatedSteps(path.back().attempt) > kHeavySteps) {
      const State& heavy = path.back();
      const LaunchSpec& launch = heavy.attempt.launch;
      start_ = launch;
      for (size_t d = 0; d < launch.global.size(); ++d) {
        const Mover mover{problem_, knobs_, start_, heavy.values};
        const uint64_t half = launch.global[d] / launch.local[d] / 2 * launch.local[d];
        if (const auto halved = mover.Resized(d, static_cast<double>(half), launch.local[d]))
          start_ = mover.Following(*halved, static_cast<double>(launch.global[d]),
                                   static_cast<double>(half));
      }
      steps_ = std::min(steps_, kFitSteps / 2);
      std::vector<State> smaller = {Look(start_)};
      Sample(smaller[0]);
      Descend(smaller);
      const State& light = smaller.back();
      if (IsWorse(light.attempt.trace, heavy.attempt.trace) || light.points > heavy.points + 10 ||
          EstimatedSteps(light.attempt) > 0.75 * EstimatedSteps(heavy.attempt)) {
        return;
      }
      path.push_back(light);
    }
  }

 private:
  bool Spent() const { return steps_ > kFitSteps * (trials_.sized ? 8 : 1); }

  std::optional<State> BestMove(const State& from) {
    const Mover mover{problem_, knobs_, from.attempt.launch, from.values};
    std::vector<Misfit> misfits = from.misfits;
    std::stable_sort(misfits.begin(), misfits.end(), [](const Misfit& a, const Misfit& b) {
      return std::pair(a.comes_first, PointsOf(a)) > std::pair(b.comes_first, PointsOf(b));
    });
    std::set<std::string> seen = {FormatFlags(from.attempt.launch)};
    std::vector<State> promising;
    for (const Misfit& misfit : misfits) {
      for (const auto& moves :
           {mover.ByScalars(misfit),
            mover.BySize(misfit, trials_.sized && !problem_.kernel.usage.sees_group)}) {
        for (const LaunchSpec& launch : moves) {
          if (Spent() || !seen.insert(FormatFlags(launch)).second) continue;
          State state = Look(launch);
          if (state.points < from.points - kLeastGain) promising.push_back(std::move(state));
        }
      }
    }
    std::stable_sort(promising.begin(), promising.end(),
                     [](const State& a, const State& b) { return a.points < b.points; });
    std::optional<State> best;
    for (size_t i = 0; i < promising.size() && i < (best ? 1 : 3) * kSamplesPerRound; ++i) {
      if (i > 0 && Spent()) break;
      State& state = promising[i];
      Sample(state);
      if (!IsWorse(state.attempt.trace, from.attempt.trace) &&
          state.Merit() > (best ? *best : from).Merit() + kLeastGain) {
        best = std::move(state);
      }
    }
    return best;
  }

  const Trials& trials_;
  const LaunchProblem& problem_;
  std::vector<Knob> knobs_;
  LaunchSpec start_;
  uint64_t steps_ = 0;
};

}  // namespace

Sizes SizeFromScalars(const LaunchProblem& problem, Hints hints) {
  const std::vector<Knob> knobs = KnobsOf(problem);
  const KnobSet given = GivenKnobs(knobs);
  if ((given == 0 && problem.datasets.empty()) || !problem.given.global.empty()) return {};
  std::set<Sizes> tried;
  Sizes best;
  for (double least = HUGE_VAL; tried.size() < kMaxRounds && least > 0;) {
    const LaunchSpace space(problem, hints);
    const LaunchSpec launch = space.LaunchFor(space.Starts()[0]);
    if (CountOf(launch.global) > UINT32_MAX) return launch.global;
    if (!tried.insert(launch.global).second) break;
    const Survey survey = SurveyLaunch(problem, knobs, launch, kSizedItemSteps);
    Sizes global = launch.global;
    std::array<double, 3> worst{};
    const Inquiry inquiry = Inquire(problem, knobs, launch, survey);
    if ((inquiry.Governors() & (given | kDataGovernor)) != 0) hints.global = global;
    for (const Misfit& misfit : inquiry.misfits) {
      const bool is_by_flags =
          misfit.kind == Misfit::kOffData || (misfit.knobs != 0 && inquiry.AllGiven(misfit.knobs));
      if (!misfit.dimension || !is_by_flags) continue;
      const size_t d = *misfit.dimension;
      // To fall short of a row is better than to write into the next, and so for a dataset.
      const bool goes_too_far = (misfit.kind == Misfit::kOverlap && misfit.certain) ||
                                (misfit.kind == Misfit::kOffData && misfit.ratio < 1);
      const double points = PointsOf(misfit) + (goes_too_far ? kCertainPoints : 0);
      if (points <= worst[d]) continue;
      worst[d] = points;
      global[d] = launch.local[d] * static_cast<uint64_t>(std::clamp(misfit.groups, 1.0, 0x1p32));
    }
    if (const double points = worst[0] + worst[1] + worst[2]; points < least) {
      least = points;
      best = hints.global;
    }
    hints.global = global;
    // The first answer is nearly always the last, and FitLaunch looks again.
    if (survey.steps > kFitSteps / kSurveyedStep && least > 0) return global;
  }
  return best;
}

std::vector<Misfit> FitLaunch(const Trials& trials, Attempt& attempt) {
  Fitting fitting(trials, attempt.launch);
  std::vector<Fitting::State> path = {fitting.Look(attempt.launch)};
  if (path[0].misfits.empty()) return {};
  fitting.Sample(path[0]);
  fitting.Descend(path);
  if (path.size() > 1) fitting.Shrink(path);
  // A sample can miss a flaw. Two steps back are worth the time.
  for (int tries = 0; path.size() > 1 && tries < 3; ++tries, path.pop_back()) {
    Attempt& fitted = path.back().attempt;
    trials.Verify(fitted);
    if (IsWorse(fitted.trace,
                fitted.complete == attempt.complete ? attempt.trace : path[0].attempt.trace))
      continue;
    attempt = std::move(fitted);
    return path.back().misfits;
  }
  return path[0].misfits;
}

}  // namespace clgauge::drive
