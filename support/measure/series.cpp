#include "support/measure/series.h"

#include <utility>

#include "support/measure/screening.h"
#include "support/measure/statistics.h"

namespace clgauge {
namespace {

// If transfers take little time, an end-to-end run may beat the best sample by chance. The event
// timer is blamed only if that happens this many times in a row.
constexpr int kEndToEndTries = 3;

std::vector<double> TimesOf(const std::vector<Sample>& samples, bool by_host) {
  std::vector<double> times;
  times.reserve(samples.size());
  for (const Sample& sample : samples) {
    times.push_back(by_host ? sample.host_ns : sample.event_ns.value_or(sample.host_ns));
  }
  return times;
}

double TypicalSubmitNs(const std::vector<Sample>& samples) {
  std::vector<double> times;
  times.reserve(samples.size());
  for (const Sample& sample : samples) times.push_back(sample.submit_ns);
  return Median(times);
}

}  // namespace

Sample TakeSample(Session& session, const Workload& workload, const std::function<Sample()>& time,
                  const std::function<Check(const Sample&)>& depth) {
  if (workload.reset) workload.reset();
  Sample sample = time();
  session.Progress();
  if (workload.sample_counters) sample.counters = workload.sample_counters();
  const Check check = depth(sample);
  if (workload.check) workload.check(check);
  session.Progress();
  return sample;
}

Series::Series(Session& session, const Workload& workload, SeriesRules rules)
    : session_(session), workload_(workload), rules_(std::move(rules)) {
  Take(workload.clock == Clock::kEvents);
}

Sample Series::Time() {
  clock_shares_.push_back(workload_.needs_full_clock ? session_.ramp().Raise() : 1);
  return filler_ ? filler_->Time(workload_.launch) : TimeLaunch(workload_.launch, workload_.clock);
}

Sample Series::TimeWithTransfers() {
  Sample sample;
  double ramp_ns = 0;
  const double whole_ns = workload_.end_to_end_around([&] {
    const Stopwatch watch;
    sample = Time();
    ramp_ns = watch.Nanoseconds() - sample.host_ns;
    return Events{};
  });
  end_to_end_ns_ = whole_ns - ramp_ns;
  return sample;
}

void Series::Take(bool may_use_filler) {
  ClockAudit& audit = session_.audit();
  // Create the Contention, which times a CPU's first test launch, before the ramp. The ramp then
  // separates that launch from the next, so that one slow period cannot cover both.
  session_.contention();
  // Before the stopwatch starts, so that the ramp does not use up the budget.
  if (workload_.needs_full_clock) session_.ramp().Raise();
  Stopwatch watch;
  const auto enough = [&](const std::vector<double>& times) {
    return rules_.enough(times, watch.Seconds());
  };
  std::optional<Screening> screening(std::in_place, session_, workload_, enough);
  watch = {};
  std::vector<double> times;
  bool done = false;
  const auto depth = [&](const Sample& sample) {
    if (rules_.after_sample) rules_.after_sample();
    audit.NoticeWait(sample);
    const bool by_host = audit.fault() != TimerFault::kNone;
    times.push_back(by_host ? sample.host_ns : sample.event_ns.value_or(sample.host_ns));
    timed().push_back(sample);
    if (filler_ || !may_use_filler || !Filler::IsNeededFor(audit, sample)) {
      done = screening->IsDone(times, filler_ ? filler_->length_ns() : 0);
    } else if (enough(times) || idle_.size() >= rules_.idle_samples) {
      filler_.emplace(audit, TypicalSubmitNs(idle_));
      times.clear();
      screening.emplace(session_, workload_, enough);
      watch = {};
    }
    return done ? rules_.last_check : Check::kChecksum;
  };
  const auto time = [this] {
    // Time the transfers around the second sample, because the data that is read back is compared
    // with the first sample's checksum.
    const bool with_transfers =
        rules_.wants_end_to_end && workload_.end_to_end_around && !filler_ && idle_.size() == 1;
    return with_transfers ? TimeWithTransfers() : Time();
  };
  while (!done) TakeSample(session_, workload_, time, depth);

  is_busy_ = screening->found_busy();
  if (is_busy_ && IsSkippedWhenBusy(session_.device(), workload_)) throw BusySkip();
  timed() = screening->Kept(timed());
  timed().resize(std::min(timed().size(), rules_.most_samples));
}

TimerFault Series::Fault(std::optional<double> end_to_end_ns) {
  if (workload_.clock == Clock::kHost) return TimerFault::kNone;
  ClockAudit& audit = session_.audit();
  TimerFault fault = audit.FaultOf(timed(), workload_.clock);
  if (fault == TimerFault::kNone && !after_filler_.empty()) {
    fault = FaultInSamples(idle_, workload_.clock, audit.round_trip_ns(), audit.is_shared());
  }
  if (fault == TimerFault::kNone && end_to_end_ns &&
      *end_to_end_ns < Least(TimesOf(timed(), false))) {
    return TimerFault::kAboveEndToEnd;
  }
  return fault;
}

double Series::EndToEndNs() const {
  if (end_to_end_ns_) return *end_to_end_ns_;
  double nanoseconds = 0;
  for (int attempt = 0; attempt < kEndToEndTries; ++attempt) {
    nanoseconds = workload_.end_to_end();
    session_.Progress();
    if (nanoseconds >= Least(TimesOf(timed(), false))) break;
  }
  return nanoseconds;
}

Timings Series::Judge(std::optional<double> end_to_end_ns) {
  const TimerFault fault = Fault(end_to_end_ns);
  // On a shared GPU the host clock is no fallback, since it counts the other process's time slices.
  if (fault != TimerFault::kNone && session_.contention().HoldsUpTheGpu()) throw BusySkip();
  if (fault != TimerFault::kNone && filler_) {
    filler_.reset();
    after_filler_.clear();
    idle_.clear();
    Take(false);
  }
  const bool by_host = fault != TimerFault::kNone || workload_.clock == Clock::kHost;
  Timings timings{.samples = timed(),
                  .nanoseconds = TimesOf(timed(), by_host),
                  .host_nanoseconds = TimesOf(idle_, true),
                  .end_to_end_ns = end_to_end_ns,
                  .by_host_clock = by_host};
  if (const double share = Median(clock_shares_); share < 1) {
    timings.warnings[Warning::kSlowClock] =
        fmt::format("{:.0f}% of the device's best", 100 * share);
  }
  if (fault != TimerFault::kNone) timings.warnings[Warning::kHostClock] = Describe(fault);
  if (is_busy_) timings.warnings[Warning::kBusy];
  return timings;
}

}  // namespace clgauge
