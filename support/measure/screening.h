// Decides which of one workload's samples ran undisturbed by other work, and when there are enough.
//
// The samples are taken in rounds, each of which ends with a test launch (see contention.h). On an
// idle device there is a single round, and every sample is kept. Once other work is suspected the
// rounds become short, and sampling goes on until enough of them can be trusted. For example, on a
// GPU beside a desktop, with samples of 5 ms:
//
//   samples   5.00   5.64   5.00   5.01   5.65   5.00 ...
//   tests        clean  clean  slow   clean  clean
//
// The clean tests show that 5 ms can pass without an interruption. So the fastest samples had none,
// and those are kept. Beside a steady load no test is clean, and the device counts as busy.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "support/measure/contention.h"
#include "support/measure/workload.h"

namespace clgauge {

struct Round {
  size_t end = 0;  // The number of samples taken by the end of this round.
  LoadTest test;   // The test launch that followed this round's samples.
};

// The positions in `times` of the samples that can be trusted. Unset if the tests do not yet show
// which those are. The three functions below return one, and accept rounds without samples.
using Choice = std::optional<std::vector<size_t>>;
// For event-timed work on a shared GPU: keeps the rounds that are nearly as fast as the fastest.
Choice FastestRounds(const std::vector<Round>& rounds, const std::vector<double>& times);
// For host-timed work on a GPU, or an unshared GPU: keeps all samples if the tests lost little time
// on average.
Choice AllUnlessSlowed(const std::vector<Round>& rounds, const std::vector<double>& times);
// For a CPU, whose disturbances outlast a round: keeps the rounds between two clean tests.
Choice RoundsBetweenCleanTests(const std::vector<Round>& rounds, const std::vector<double>& times);

// Whether the workload is skipped on a busy device. Other workloads are measured, with a warning.
bool IsSkippedWhenBusy(const Device& device, const Workload& workload);

class Screening {
 public:
  using Enough = std::function<bool(const std::vector<double>& times)>;

  Screening(Session& session, const Workload& workload, Enough enough);

  // Call this after each sample, with the times of all samples so far and the length of the filler
  // kernel that ran before the sample, if any. It may make a test launch.
  bool IsDone(const std::vector<double>& times, double filler_ns);

  // After IsDone has returned true: whether no undisturbed samples could be taken.
  bool found_busy() const { return found_busy_; }
  // After IsDone has returned true: the samples that the figure should come from.
  std::vector<Sample> Kept(const std::vector<Sample>& samples) const;

 private:
  bool IsOnAlert() const;
  bool RoundIsOver(const std::vector<double>& times, bool has_enough) const;
  void EndRound(const std::vector<double>& times);
  Choice Choose(const std::vector<double>& times) const;

  Session& session_;
  Contention& contention_;
  const Workload& workload_;
  Enough enough_;
  bool is_timed_by_gpu_;
  std::vector<Round> rounds_;
  Stopwatch since_start_;
  Stopwatch since_test_;
  // When to stop waiting. Set once there are as many samples as an idle device would need.
  std::optional<double> deadline_seconds_;
  double filler_ns_ = 0;
  Choice choice_;
  bool found_busy_ = false;
};

}  // namespace clgauge
