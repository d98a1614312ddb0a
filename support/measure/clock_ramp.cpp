#include "support/measure/clock_ramp.h"

#include <algorithm>
#include <utility>

#include "support/measure/statistics.h"

namespace clgauge {
namespace {

constexpr double kTestLaunchNs = 200e3;
constexpr double kLongestTestLaunchNs = 25e6;
constexpr double kOverheadsInTestLaunch = 10;
constexpr size_t kTestLaunchTries = 5;  // One launch may be disturbed, or even a few in a row.
constexpr double kWarmShare = 0.9;
// Beside a process that holds an H100 at its power cap, the clock falls by a third. It recovers in
// about half a second while our test kernel, which draws little, takes every other time slice.
constexpr double kSharedRecoverySeconds = 0.1;
constexpr double kFullShare = 0.97;
constexpr double kRampsWaitedFor = 3;
constexpr double kTrustedForSeconds = 0.01;

}  // namespace

ClockRamp::ClockRamp(ClockAudit& audit, double seconds, std::function<void()> on_progress)
    : audit_(audit), seconds_(seconds), on_progress_(std::move(on_progress)) {}

double ClockRamp::TimeTestLaunch() {
  const Sample sample = audit_.spinner().Time(steps_);
  audit_.NoticeWait(sample);
  return audit_.BusyNs(sample);
}

double ClockRamp::TypicalTestNs() {
  std::vector<double> times(kTestLaunchTries);
  for (double& time : times) time = TimeTestLaunch();
  return Median(times);
}

bool ClockRamp::Reaches(double test_ns) {
  for (size_t attempt = 0; attempt < kTestLaunchTries; ++attempt) {
    const double time = TimeTestLaunch();
    // The clock may have risen further since Learn, if it needs longer than --clock-ramp allows.
    if (time < kRoughAgreement * warm_ns_) warm_ns_ = std::min(warm_ns_, TypicalTestNs());
    if (kWarmShare * time > test_ns) continue;
    reachable_ns_ = std::clamp(time, warm_ns_, std::max(warm_ns_, reachable_ns_));
    return true;
  }
  return false;
}

void ClockRamp::StayBusy(double seconds) {
  audit_.SpinLong();  // Updates the audit's estimate of the pace.
  const cl_uint steps = audit_.StepsLasting(std::clamp(
      kOverheadsInTestLaunch * audit_.round_trip_ns(), 10 * kTestLaunchNs, kLongestTestLaunchNs));
  // Keep one launch queued behind the running one, so that the device is never idle.
  cl::Event running = audit_.spinner().Enqueue(steps);
  for (const Stopwatch watch; watch.Seconds() < seconds; on_progress_()) {
    const cl::Event before = std::exchange(running, audit_.spinner().Enqueue(steps));
    Await({&before, 1});
  }
  Await({&running, 1});
}

void ClockRamp::Learn() {
  const Stopwatch watch;
  StayBusy(0.75 * seconds_);
  steps_ = audit_.StepsLasting(std::clamp(kOverheadsInTestLaunch * audit_.overhead_ns(),
                                          kTestLaunchNs, kLongestTestLaunchNs));
  warm_ns_ = TypicalTestNs();
  // Keep the device busy for longer while its clock is still rising.
  for (bool rising = true; rising && watch.Seconds() < kRampsWaitedFor * seconds_;) {
    StayBusy(0.25 * seconds_);
    const double latest_ns = TypicalTestNs();
    rising = latest_ns < 0.97 * warm_ns_;
    warm_ns_ = std::min(warm_ns_, latest_ns);
  }
  reachable_ns_ = warm_ns_;
}

double ClockRamp::Raise() {
  if (seconds_ == 0) return 1;
  if (steps_ == 0) Learn();
  if (since_found_warm_ && since_found_warm_->Seconds() < kTrustedForSeconds) return share_;
  // Trust the result for a moment. If the device has to be ramped up, the loop resets this timer,
  // so that the speed is tested again before the very next sample.
  since_found_warm_.emplace();
  const double step_seconds = audit_.is_shared() ? kSharedRecoverySeconds : kTrustedForSeconds;
  for (const Stopwatch watch; !Reaches(reachable_ns_); StayBusy(step_seconds)) {
    since_found_warm_.reset();
    if (watch.Seconds() < kRampsWaitedFor * seconds_) continue;
    // Give up and accept the present speed. A hot device stays slow, however often we wait for it.
    reachable_ns_ = TypicalTestNs();
    break;
  }
  share_ = warm_ns_ >= kWarmShare * reachable_ns_ ? 1 : warm_ns_ / reachable_ns_;
  return share_;
}

double ClockRamp::RecoverFromNeighbour() {
  if (seconds_ == 0 || !audit_.is_shared()) return 1;
  Raise();
  for (const Stopwatch watch;; StayBusy(kSharedRecoverySeconds)) {
    const double share = warm_ns_ / TypicalTestNs();
    if (share >= kFullShare || watch.Seconds() >= seconds_) return share;
  }
}

}  // namespace clgauge
