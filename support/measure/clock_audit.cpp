#include "support/measure/clock_audit.h"

#include <algorithm>

#include "support/measure/statistics.h"

namespace clgauge {
namespace {

constexpr double kAuditLaunchNs = 4e6;
constexpr double kPacingLaunchNs = 0.5e6;
constexpr double kLongestAuditLaunchNs = 50e6;
constexpr int kShortAuditLaunches = 7;
constexpr int kConfirmingLaunches = 3;
constexpr int kLongAuditLaunches = 16;
// As kRoughAgreement, for an audit that may try until it meets a quiet moment.
constexpr double kAuditAgreement = 0.97;

constexpr double kShortestImitatedNs = 5e3;  // Several ticks of a microsecond timer.
constexpr double kLongestImitatedNs = 2e6;
constexpr double kBatchNs = 1e6;
constexpr int kBatchAttempts = 3;

}  // namespace

ClockAudit::ClockAudit(Context& context, const cl::Program& harness, Scope scope)
    : spinner_(context, harness) {
  cl_uint steps = Spinner::kFewestSteps;
  std::vector<double> round_trips;
  std::vector<double> event_times;
  for (int launch = 0; launch < kShortAuditLaunches; ++launch) {
    const Sample sample = Spin(steps);
    round_trips.push_back(sample.host_ns);
    event_times.push_back(sample.event_ns.value_or(0));
  }
  round_trip_ns_ = Least(round_trips);
  shortest_event_ns_ = Least(event_times);

  const double enough_ns =
      (scope == Scope::kPace ? kPacingLaunchNs : kAuditLaunchNs) + round_trip_ns_;
  for (double long_ns = 0; long_ns < enough_ns && steps < Spinner::kMostSteps;) {
    steps = std::min(2 * steps, Spinner::kMostSteps);
    long_ns = Spin(steps).host_ns;
    // On a busy host, a delayed launch must not pass for a long one: the device would seem slow.
    for (int repeat = 0; repeat < kConfirmingLaunches && long_ns >= enough_ns; ++repeat) {
      long_ns = std::min(long_ns, Spin(steps).host_ns);
    }
  }
  long_steps_ = steps;
  for (int repeat = 0; repeat < kConfirmingLaunches; ++repeat) SpinLong();
  if (scope == Scope::kPaceAndTimer) Recheck();
}

Sample ClockAudit::Spin(cl_uint steps) {
  Sample sample = spinner_.Time(steps);
  if (fault_ == TimerFault::kNone) fault_ = ImpossibleTime(sample);
  if (fault_ == TimerFault::kNone && sample.event_ns < Spinner::kLeastNsInStep * steps) {
    fault_ = TimerFault::kFarBelowHost;
  }
  if (steps < long_steps_) return sample;
  const double by_host = (sample.host_ns - round_trip_ns_) / (steps - Spinner::kFewestSteps);
  // Where round trips vary by milliseconds, that can come out too short.
  const double by_events = fault_ == TimerFault::kNone ? sample.event_ns.value_or(0) / steps : 0;
  step_ns_ = std::min(step_ns_, std::max({by_host, by_events, Spinner::kLeastNsInStep}));
  return sample;
}

double ClockAudit::overhead_ns() const {
  const double shortest_ns = fault_ == TimerFault::kNone ? shortest_event_ns_ : round_trip_ns_;
  return std::max(0.0, shortest_ns - step_ns_ * Spinner::kFewestSteps);
}

double ClockAudit::group_operations_per_second() const {
  return 1e9 * Spinner::kOperationsInStep * static_cast<double>(spinner_.items()) / step_ns_;
}

cl_uint ClockAudit::StepsLasting(double nanoseconds) const {
  return static_cast<cl_uint>(std::clamp<double>(nanoseconds / step_ns_, 1, Spinner::kMostSteps));
}

double ClockAudit::HostBusyNs(const Sample& sample) const {
  const double launching_ns = std::max(0.0, round_trip_ns_ - step_ns_ * Spinner::kFewestSteps);
  return std::max(1.0, sample.host_ns - launching_ns);
}

double ClockAudit::BusyNs(const Sample& sample) const {
  if (fault_ != TimerFault::kNone || ImpossibleTime(sample) != TimerFault::kNone) {
    return HostBusyNs(sample);
  }
  return std::max(1.0, sample.event_ns.value_or(0) - overhead_ns());
}

void ClockAudit::Recheck() {
  if (fault_ == TimerFault::kBelowHost) fault_ = TimerFault::kNone;
  cl_uint steps = long_steps_;
  double best_share = 0;
  for (int attempt = 0; attempt < kLongAuditLaunches; ++attempt) {
    const Sample sample = Spin(steps);
    const double busy_ns = std::max(1.0, sample.host_ns - round_trip_ns_);
    best_share = std::max(best_share, sample.event_ns.value_or(0) / busy_ns);
    if (fault_ != TimerFault::kNone || best_share >= kAuditAgreement) return;
    // A host that wakes late matters less to a longer launch.
    if (busy_ns < kLongestAuditLaunchNs / 2) steps = std::min(2 * steps, Spinner::kMostSteps);
  }
  fault_ = best_share < kRoughAgreement ? TimerFault::kFarBelowHost : TimerFault::kBelowHost;
}

// A batch of launches cannot be faster than the device's best pace, nor slower than the host saw.
bool ClockAudit::BatchAgrees(double nanoseconds) {
  const cl_uint steps = StepsLasting(nanoseconds);
  const double least_ns = steps * step_ns_;
  Events events(static_cast<size_t>(std::clamp(kBatchNs / least_ns, 3.0, 15.0)));
  Sample typical = TimeLaunch(
      [&] {
        for (cl::Event& event : events) event = spinner_.Enqueue(steps);
        return events;
      },
      Clock::kHost);
  std::vector<double> times;
  for (const cl::Event& event : events) times.push_back(EventTime({event}).value_or(0));
  typical.host_ns /= static_cast<double>(events.size());
  typical.event_ns = Median(times);
  return typical.event_ns >= kRoughAgreement * least_ns &&
         ImpossibleTime(typical) == TimerFault::kNone;
}

TimerFault ClockAudit::FaultAtLength(double nanoseconds) {
  if (fault_ != TimerFault::kNone || nanoseconds > kLongestImitatedNs) return fault_;
  for (int attempt = 0; attempt < kBatchAttempts; ++attempt) {
    if (BatchAgrees(std::max(nanoseconds, kShortestImitatedNs))) return TimerFault::kNone;
    // The device may have become faster than it was ever seen to be.
    for (int repeat = 0; repeat < kConfirmingLaunches; ++repeat) SpinLong();
  }
  return fault_ != TimerFault::kNone ? fault_ : TimerFault::kWrongWhenShort;
}

TimerFault ClockAudit::FaultOf(const std::vector<Sample>& samples, Clock clock) {
  if (fault_ != TimerFault::kNone) return fault_;
  const TimerFault fault = FaultInSamples(samples, clock, round_trip_ns_);
  if (fault != TimerFault::kNone) return fault;
  std::vector<double> by_events;
  std::vector<double> by_host;
  for (const Sample& sample : samples) {
    const auto commands = static_cast<double>(std::max<size_t>(1, sample.commands));
    by_events.push_back(sample.event_ns.value_or(0) / commands);
    by_host.push_back((HostBusyNs(sample) - sample.cover_ns) / commands);
  }
  // A command's true length lies between what the two clocks say.
  const double shorter_ns = Median(by_events);
  const double longer_ns = Least(by_host);
  const TimerFault at_shorter = FaultAtLength(shorter_ns);
  const bool alike = longer_ns < 1.5 * std::max(shorter_ns, kShortestImitatedNs);
  return at_shorter != TimerFault::kNone || alike ? at_shorter : FaultAtLength(longer_ns);
}

}  // namespace clgauge
