#include "support/measure/contention.h"

#include "support/measure/session.h"

namespace clgauge {
namespace {

// Disturbed tests in a row that prove a steady load. Fewer could all coincide with the bursts of a
// process that pauses in between.
constexpr int kDisturbedTestsOfSteadyLoad = 10;

}  // namespace

Contention::Contention(Session& session) : session_(session) {
  if (session.device().IsCpu() && is_watched()) {
    cpu_test_.emplace(session, session.harness(), session.audit(), kSeveralTimeSlicesNs);
  }
}

bool Contention::is_watched() const {
  return session_.device().IsCpu() ? !session_.settings().ignores_busy
                                   : session_.audit().can_see_sharing();
}

bool Contention::is_suspected() const {
  return cpu_test_ ? disturbed_in_a_row_ > 0 : session_.audit().suspects_sharing();
}

bool Contention::has_stayed_busy() const {
  return disturbed_in_a_row_ >= kDisturbedTestsOfSteadyLoad &&
         since_first_of_those_.Seconds() > kPatienceSeconds;
}

LoadTest Contention::Test(double nanoseconds, double margin) {
  LoadTest test{.nanoseconds = cpu_test_ ? kSeveralTimeSlicesNs : nanoseconds};
  if (cpu_test_) {
    test.is_clean = cpu_test_->RunsUndisturbed();
  } else {
    test.slowdown = 1 + margin * (session_.audit().SlowdownByOthers(margin * nanoseconds) - 1);
    test.is_clean = test.slowdown <= kTolerableSlowdown;
  }
  session_.Progress();
  if (!test.is_clean) {
    if (disturbed_in_a_row_++ == 0) since_first_of_those_ = {};
  } else if (test.nanoseconds >= kSeveralTimeSlicesNs) {
    // Only a long clean test ends the count, since a shorter one may fit in one time slice.
    disturbed_in_a_row_ = 0;
  }
  return test;
}

bool Contention::HoldsUpTheGpu() {
  constexpr double kSeveralFramesNs = 100e6;  // Long enough to average over a desktop's bursts.
  const ClockAudit& audit = session_.audit();
  return audit.can_see_sharing() && audit.suspects_sharing() && !IsQuietFor(kSeveralFramesNs);
}

Skip BusySkip() {
  return {SkipKind::kBusy,
          "another process is using the GPU; stop it, or choose an idle one with --device"};
}

}  // namespace clgauge
