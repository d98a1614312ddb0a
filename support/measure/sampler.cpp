#include "support/measure/sampler.h"

#include <algorithm>
#include <cmath>

#include "support/measure/statistics.h"

namespace clgauge {
namespace {

constexpr size_t kBriefSamples = 4;
constexpr double kShortSampleNs = 200e3;
constexpr size_t kFewestForSteady = 10;
constexpr size_t kMostSamples = 200;
constexpr double kSteadyError = 0.005;  // Of the median.

// Times one sample. `depth`, asked afterwards, says how to check it.
Sample TakeSample(Session& session, const Workload& workload,
                  const std::function<Check(const Sample&)>& depth) {
  if (workload.reset) workload.reset();
  Sample sample = workload.sample_elsewhere ? workload.sample_elsewhere()
                                            : TimeLaunch(workload.launch, workload.clock);
  session.Progress();
  if (workload.sample_counters) sample.counters = workload.sample_counters();
  const Check check = depth(sample);
  if (workload.check) workload.check(check);
  session.Progress();
  return sample;
}

Sample TakeSample(Session& session, const Workload& workload, Check check) {
  return TakeSample(session, workload, [check](const Sample&) { return check; });
}

Timings ChooseClock(const Session& session, Clock clock, std::vector<Sample> samples) {
  Timings timings{.samples = std::move(samples)};
  if (clock == Clock::kHost) {
    timings.clock_note = "host clock";
  } else if (const std::string fault = TimerFault(session.audit(), timings.samples, clock);
             !fault.empty()) {
    timings.clock_note = "host clock: " + fault;
  }
  for (const Sample& sample : timings.samples) {
    timings.nanoseconds.push_back(timings.clock_note.empty() ? sample.event_ns.value_or(0)
                                                             : sample.host_ns);
  }
  return timings;
}

// Samples until `enough`, given the times so far, says so. The last sample gets `last_check`: a
// long check between samples would let the device's clocks drop.
std::vector<Sample> SampleUntil(Session& session, const Workload& workload, Check last_check,
                                const std::function<bool(const std::vector<double>&)>& enough) {
  std::vector<Sample> samples;
  std::vector<double> times;
  for (bool done = false; !done;) {
    samples.push_back(TakeSample(session, workload, [&](const Sample& sample) {
      times.push_back(sample.event_ns.value_or(sample.host_ns));
      done = enough(times);
      return done ? last_check : Check::kEvidence;
    }));
  }
  return samples;
}

bool IsEnough(const Settings& settings, const std::vector<double>& times, double elapsed) {
  const size_t count = times.size();
  if (settings.runs) return count >= *settings.runs;
  if (elapsed < settings.min_seconds) return false;
  // Three samples are worth some overrun of the budget, and two are worth more.
  const double budgets = count >= 3 ? 1 : count == 2 ? 4 : 8;
  if (elapsed >= budgets * settings.budget_seconds || count >= kMostSamples) return true;
  return count >= kFewestForSteady &&
         RelativeSpread(times) / std::sqrt(static_cast<double>(count)) <= kSteadyError;
}

}  // namespace

Workload Calibrate(Session& session, double target_ns,
                   const std::function<Workload(uint64_t scale)>& prepare) {
  for (uint64_t scale = 1;;) {
    Workload workload = prepare(scale);
    if (!workload.can_grow) return workload;
    // A kernel that does nothing is fast at any scale, so the smallest one is checked at once.
    double time =
        TakeSample(session, workload, scale == 1 ? Check::kTrial : Check::kEvidence).host_ns;
    if (time > target_ns / 8) {
      time = std::min(time, TakeSample(session, workload, Check::kEvidence).host_ns);
    }
    const double growth = target_ns / time;
    if (growth < 1.3) return workload;
    scale = static_cast<uint64_t>(std::ceil(static_cast<double>(scale) * std::min(growth, 8.0)));
  }
}

Timings SampleBriefly(Session& session, const Workload& workload) {
  const Stopwatch watch;
  const auto enough = [&](const std::vector<double>& times) {
    // Very short samples are noisy, and cheap.
    const size_t wanted = times.back() < kShortSampleNs ? 3 * kBriefSamples : kBriefSamples;
    return times.size() >= wanted || watch.Seconds() > session.settings().budget_seconds / 2;
  };
  return ChooseClock(session, workload.clock,
                     SampleUntil(session, workload, Check::kTrial, enough));
}

Timings SampleFully(Session& session, const Workload& workload) {
  const Settings& settings = session.settings();
  const Stopwatch warming;
  const uint64_t warm_ups = settings.warmup.value_or(workload.needs_warm_up ? 1 : 0);
  for (uint64_t done = 0; done < warm_ups || warming.Seconds() < settings.min_warmup_seconds;
       ++done) {
    TakeSample(session, workload, Check::kEvidence);
  }
  const Stopwatch watch;
  std::vector<Sample> samples = SampleUntil(
      session, workload, Check::kFull,
      [&](const std::vector<double>& times) { return IsEnough(settings, times, watch.Seconds()); });
  session.RecheckClocks();
  return ChooseClock(session, workload.clock, std::move(samples));
}

}  // namespace clgauge
