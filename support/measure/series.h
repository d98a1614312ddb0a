// A Series takes the checked samples of one workload, at the device's full clock speed, and decides
// which of the two clocks to report.
//
// The first samples run on an idle queue. If they are so short that submission time distorts them,
// they give only the host's time, and sampling starts again behind a Filler. Screening drops
// samples that other work disturbed. Judge then checks the event times, and falls back to the host
// clock if they are wrong.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "support/measure/filler.h"
#include "support/measure/session.h"

namespace clgauge {

// Takes one sample by calling `time`, and checks it as thoroughly as `depth` then says.
Sample TakeSample(Session& session, const Workload& workload, const std::function<Sample()>& time,
                  const std::function<Check(const Sample&)>& depth);

struct SeriesRules {
  // Whether to stop, given the sample times so far and the seconds since sampling began.
  std::function<bool(const std::vector<double>& times, double elapsed)> enough;
  // How to check the last sample. The others get the cheap check, because a long check between
  // samples would let the device's clock drop.
  Check last_check = Check::kFull;
  // How many samples to take on an idle queue, for the host's time, before switching to a filler.
  size_t idle_samples = 1;
  // Called when each sample has ended, before it is checked. Optional.
  std::function<void()> after_sample;
  bool wants_end_to_end = false;   // Whether EndToEndNs will be called.
  size_t most_samples = SIZE_MAX;  // Screening may take more, to replace disturbed ones.
};

class Series {
 public:
  // Takes the samples. Throws a Skip if a GPU is too busy to time them.
  Series(Session& session, const Workload& workload, SeriesRules rules);

  // Runs the workload's `end_to_end`, unless one of the samples has already measured that time.
  double EndToEndNs() const;
  // Checks the event times against the host's times, and against `end_to_end_ns` if it is given. If
  // they are wrong and the samples were taken behind a filler, samples again without one.
  Timings Judge(std::optional<double> end_to_end_ns = std::nullopt);

 private:
  void Take(bool may_use_filler);
  Sample Time();
  Sample TimeWithTransfers();
  std::vector<Sample>& timed() { return filler_ ? after_filler_ : idle_; }
  const std::vector<Sample>& timed() const { return filler_ ? after_filler_ : idle_; }
  TimerFault Fault(std::optional<double> end_to_end_ns);

  Session& session_;
  const Workload& workload_;
  SeriesRules rules_;
  std::optional<Filler> filler_;
  std::vector<Sample> idle_;
  std::vector<Sample> after_filler_;
  std::vector<double> clock_shares_;
  std::optional<double> end_to_end_ns_;
  bool is_busy_ = false;
};

}  // namespace clgauge
