// Searches one kernel's configurations at one size.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/job/launch_hash.h"
#include "support/measure/clocks.h"
#include "support/measure/result.h"
#include "support/workbench/space.h"
#include "support/workbench/strategy.h"
#include "support/workbench/verdict.h"
#include "support/workbench/workbench.h"

namespace clgauge::drive {

// Larger spaces get this long, unless --tune-budget says otherwise.
inline constexpr size_t kSmallSpace = 2000;
inline constexpr double kDefaultTuneSeconds = 600;

class Tuner {
 public:
  Tuner(Workbench& bench, std::string case_name, KernelRef kernel, Assignment point);

  // The counters that Effects may give.
  static std::vector<std::string> CounterNames(const Job& job);

  // `on_wait` is called often.
  void Search(const Answers& answers, const std::function<void()>& on_wait);

  // The fastest that has not failed, if any.
  std::optional<Assignment> Winner() const;
  // For a winner that fails when it is timed afresh.
  void RejectWinner(const Reply& reply);
  Subject SubjectFor(const Assignment& defines) const;

  // Without the defines that cannot change this kernel.
  Assignment RelevantPart(Assignment defines) const;
  // Of the source, the options, the space and the problem; and of the problem's data alone.
  uint64_t Fingerprint() const;
  LaunchHashes HashesOfProblem() const;

  // "12 configurations, 2 did not build, 1 wrong"
  std::string Tally() const;
  // "12 configurations", or "12 configurations tried out of 64"
  std::string Tried() const;
  // An example of each kind of failure.
  std::string Failures() const;
  // For each value of each define, the best time that it had.
  Counters Effects() const;

 private:
  void Resume();
  void ChooseProblem();
  // Returns the seconds that went into building.
  double TryRound(const std::vector<size_t>& round, const Answers& answers,
                  const std::function<bool()>& go_on);
  void Record(size_t configuration, const Verdict& verdict);
  void Note(size_t configuration, const Verdict& verdict);
  bool IsOutOfTime() const;
  void ShowProgress(bool is_last);

  Workbench& bench_;
  std::string case_name_;
  KernelRef kernel_;
  Assignment point_;
  std::set<std::string> relevant_;
  TuningSpace space_;
  Strategy strategy_;
  std::optional<double> budget_seconds_;
  std::optional<Reference> problem_;

  Stopwatch watch_;
  double progress_shown_at_ = 0;
  size_t resumed_ = 0;
  size_t tried_ = 0;
  std::multimap<double, size_t> by_time_;
  std::array<size_t, Verdict::kWords.size()> counts_{};
  std::map<Verdict::Kind, std::string> examples_;
};

}  // namespace clgauge::drive
