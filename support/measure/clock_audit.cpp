#include "support/measure/clock_audit.h"

#include <algorithm>
#include <cmath>

#include "support/measure/statistics.h"

namespace clgauge {
namespace {

constexpr double kAuditLaunchNs = 4e6;
constexpr double kPacingLaunchNs = 0.5e6;
constexpr double kLongestAuditLaunchNs = 50e6;
constexpr int kShortAuditLaunches = 7;
constexpr int kConfirmingLaunches = 3;
constexpr int kLongAuditLaunches = 16;
constexpr double kSameClock = 0.9;
// The least ratio of event time to host time in Recheck. It is stricter than kRoughAgreement,
// because Recheck can retry until the host is quiet.
constexpr double kAuditAgreement = 0.97;

constexpr double kShortestImitatedNs = 5e3;  // Several ticks of a microsecond timer.
constexpr double kLongestImitatedNs = 2e6;
constexpr double kBatchNs = 1e6;
constexpr int kBatchAttempts = 3;

constexpr double kPacingPieceNs = 100e3;
constexpr double kOverheadsInPacingPiece = 20;
constexpr double kFirstSharingTestNs = 20e6;  // Longer than one frame of a desktop display.
// On an idle H100, long and short launches keep the same pace within 1%.
constexpr double kInterruptedSlowdown = 1.03;
constexpr double kLongestTwoTurnsNs = 200e6;
constexpr double kQuietNsAfterInterruption = 300e6;
// A wait is suspicious if it exceeds kUsualWaits * the shortest wait + kLongWaitNs. On an H100, a
// launch waits 7 us when the GPU is idle, and up to 2,400 us behind another process.
constexpr double kUsualWaits = 4;
constexpr double kLongWaitNs = 100e3;

}  // namespace

ClockAudit::ClockAudit(Context& context, const cl::Program& harness, Scope scope)
    : spinner_(context, harness), watches_sharing_(scope == Scope::kPaceTimerAndSharing) {
  TimeShortestLaunch();
  cl_uint steps = Spinner::kFewestSteps;
  const double enough_ns =
      (scope == Scope::kPace ? kPacingLaunchNs : kAuditLaunchNs) + round_trip_ns_;
  for (double long_ns = 0; long_ns < enough_ns && steps < Spinner::kMostSteps;) {
    steps = std::min(2 * steps, Spinner::kMostSteps);
    long_ns = Spin(steps).host_ns;
    // Repeat the launch, because a busy host may have delayed it. Mistaking a delayed launch for a
    // long one would make the device seem slow.
    for (int repeat = 0; repeat < kConfirmingLaunches && long_ns >= enough_ns; ++repeat) {
      long_ns = std::min(long_ns, Spin(steps).host_ns);
    }
  }
  long_steps_ = steps;
  for (int repeat = 0; repeat < kConfirmingLaunches; ++repeat) SpinLong();
  if (can_see_sharing()) SlowdownByOthers(kFirstSharingTestNs);
  if (scope != Scope::kPace) Recheck();
}

void ClockAudit::TimeShortestLaunch() {
  for (int launch = 0; launch < kShortAuditLaunches; ++launch) {
    const Sample sample = Spin(Spinner::kFewestSteps);
    const double event_ns = sample.event_ns.value_or(0);
    shortest_event_ns_ = std::min(shortest_event_ns_, event_ns);
    round_trip_ns_ = std::min(round_trip_ns_, sample.host_ns);
    round_trip_without_wait_ns_ =
        std::min(round_trip_without_wait_ns_, std::max(sample.host_ns - sample.wait_ns, event_ns));
  }
}

Sample ClockAudit::Spin(cl_uint steps) {
  Sample sample = spinner_.Time(steps);
  if (fault_ == TimerFault::kNone) fault_ = ImpossibleTime(sample);
  if (fault_ == TimerFault::kNone && sample.event_ns < Spinner::kLeastNsInStep * steps) {
    fault_ = TimerFault::kFarBelowHost;
  }
  NoticeWait(sample);
  if (steps < long_steps_) return sample;
  has_hint_of_sharing_ |= sample.event_ns > kInterruptedSlowdown * step_ns_ * steps;
  const double by_host = (sample.host_ns - round_trip_ns_) / (steps - Spinner::kFewestSteps);
  // Where round trips vary by milliseconds, `by_host` can be too low, so the events give a floor.
  const double by_events = fault_ == TimerFault::kNone ? sample.event_ns.value_or(0) / steps : 0;
  step_ns_ = std::min(step_ns_, std::max({by_host, by_events, Spinner::kLeastNsInStep}));
  // Launch overhead = the shortest launch's time - the time of its steps. Both terms must be
  // measured at the same clock speed, so time the shortest launch again if the device has sped up.
  if (step_ns_ < kSameClock * step_ns_at_shortest_ && steps > Spinner::kFewestSteps) {
    step_ns_at_shortest_ = step_ns_;
    TimeShortestLaunch();
  }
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
    if (attempt > 0 && can_see_sharing() && has_hint_of_sharing_ && !is_shared()) {
      SlowdownByOthers(kSeveralTimeSlicesNs);
    }
    const double busy_ns = std::max(1.0, sample.host_ns - round_trip_ns_ - WaitForOthersNs(sample));
    best_share = std::max(best_share, sample.event_ns.value_or(0) / busy_ns);
    if (fault_ != TimerFault::kNone || best_share >= kAuditAgreement) return;
    // Try a longer launch, in which a late wake-up of the host is a smaller share of the time.
    if (busy_ns < kLongestAuditLaunchNs / 2) steps = std::min(2 * steps, Spinner::kMostSteps);
  }
  fault_ = best_share < kRoughAgreement ? TimerFault::kFarBelowHost : TimerFault::kBelowHost;
}

void ClockAudit::NoticeWait(const Sample& sample) {
  if (sample.wait_ns == 0) return;
  least_wait_ns_ = std::min(least_wait_ns_, sample.wait_ns);
  has_hint_of_sharing_ |=
      sample.wait_ns - sample.filler_ns > kUsualWaits * least_wait_ns_ + kLongWaitNs;
}

ClockAudit::PaceTest ClockAudit::TestPace(double nanoseconds) {
  const double piece_ns =
      std::max(kPacingPieceNs, kOverheadsInPacingPiece * empty_launch_ns_.value_or(0));
  const cl_uint piece_steps = StepsLasting(piece_ns);
  const auto long_count = static_cast<size_t>(std::ceil(nanoseconds / kLongestAuditLaunchNs));
  const cl_uint long_steps =
      StepsLasting(std::max(piece_ns, nanoseconds / static_cast<double>(long_count)));
  // Two short launches, the long ones, two more short ones, and an empty one that marks their end.
  std::vector<cl_uint> steps(long_count + 4, long_steps);
  steps[0] = steps[1] = steps[long_count + 2] = steps[long_count + 3] = piece_steps;
  steps.push_back(1);
  Events events;
  for (const cl_uint count : steps) events.push_back(spinner_.Enqueue(count));
  Await(events);
  const double marker_ns = EventTime({events.back()}).value_or(0);
  const double overhead_ns = std::min(empty_launch_ns_.value_or(marker_ns), marker_ns);
  empty_launch_ns_ = overhead_ns;

  const auto length_of_piece = [&](size_t index) {
    // Some timers under-report short commands, so use the interval until the next command starts,
    // unless the driver or another process has clearly delayed that command.
    const double interval_ns = TimeBetweenStarts(events[index], events[index + 1]).value_or(0);
    return interval_ns < 2 * piece_ns ? interval_ns : EventTime({events[index]}).value_or(0);
  };
  // One launch of a pair may be interrupted by the end of a time slice, so use the faster one.
  const auto step_ns_of_pair = [&](size_t first) {
    const double length_ns = std::min(length_of_piece(first), length_of_piece(first + 1));
    return (length_ns - overhead_ns) / piece_steps;
  };
  // Use the slower pair, so that a change of clock speed is not mistaken for an interruption.
  const double step_ns = std::max(step_ns_of_pair(0), step_ns_of_pair(long_count + 2));
  if (step_ns < Spinner::kLeastNsInStep) return {};
  double long_ns = 0;
  for (size_t i = 0; i < long_count; ++i) {
    long_ns += EventTime({events[2 + i]}).value_or(0) - overhead_ns;
  }
  return {.slowdown = long_ns / (step_ns * long_steps * static_cast<double>(long_count)),
          .step_ns = step_ns,
          .wait_ns = EventTime({events.front()}, Clock::kDispatch).value_or(0)};
}

double ClockAudit::SlowdownByOthers(double nanoseconds) {
  has_hint_of_sharing_ = false;
  PaceTest test = TestPace(nanoseconds);
  // The initial wait shows how long the other process's time slice is. Our slice may be as long, so
  // that the whole test fitted in it. If so, repeat the test at twice the length of the wait.
  if (const double two_turns_ns = std::min(2 * test.wait_ns, kLongestTwoTurnsNs);
      test.slowdown <= kInterruptedSlowdown && nanoseconds >= kSeveralTimeSlicesNs &&
      nanoseconds < two_turns_ns) {
    test = TestPace(two_turns_ns);
  }
  if (test.slowdown > kInterruptedSlowdown) {
    quiet_ns_wanted_ = kQuietNsAfterInterruption;
    // If the device was shared from the start, these two estimates included the other process's
    // time.
    step_ns_ = std::min(step_ns_, test.step_ns);
    round_trip_ns_ = std::min(round_trip_ns_, round_trip_without_wait_ns_);
  } else if (nanoseconds >= kSeveralTimeSlicesNs) {
    quiet_ns_wanted_ = std::max(0.0, quiet_ns_wanted_ - nanoseconds);
  }
  return test.slowdown;
}

// Whether the event timer is right for a batch of launches of about `nanoseconds` each. Their times
// must be neither far below what the device's best pace allows, nor above the host's time.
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
    // The device may now be faster than its best known pace, so measure the pace again.
    for (int repeat = 0; repeat < kConfirmingLaunches; ++repeat) SpinLong();
  }
  return fault_ != TimerFault::kNone ? fault_ : TimerFault::kWrongWhenShort;
}

TimerFault ClockAudit::FaultOf(const std::vector<Sample>& samples, Clock clock) {
  if (fault_ != TimerFault::kNone) return fault_;
  const TimerFault fault = FaultInSamples(samples, clock, round_trip_ns_, is_shared());
  if (fault != TimerFault::kNone) return fault;
  std::vector<double> by_events;
  std::vector<double> by_host;
  for (const Sample& sample : samples) {
    const auto commands = static_cast<double>(std::max<size_t>(1, sample.commands));
    by_events.push_back(sample.event_ns.value_or(0) / commands);
    by_host.push_back((HostBusyNs(sample) - std::max(sample.filler_ns, WaitForOthersNs(sample))) /
                      commands);
  }
  // A command's true length lies between the two clocks' readings, so test the timer at both
  // lengths.
  const double shorter_ns = Median(by_events);
  const double longer_ns = Least(by_host);
  const TimerFault at_shorter = FaultAtLength(shorter_ns);
  const bool alike = longer_ns < 1.5 * std::max(shorter_ns, kShortestImitatedNs);
  return at_shorter != TimerFault::kNone || alike ? at_shorter : FaultAtLength(longer_ns);
}

}  // namespace clgauge
