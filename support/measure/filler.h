// Keeps the host's submission time out of a short sample.
//
// The event timer charges a launch into an idle queue with the host's time to submit it: 3 to 8 us
// on an H100, more than a small kernel takes. It also counts each gap in which the device waits for
// the next command. So a filler kernel is enqueued first, and keeps the device busy until all of
// the sample's commands have been submitted.
#pragma once

#include "support/measure/clock_audit.h"

namespace clgauge {

class Filler {
 public:
  // Whether submission time is a noticeable part of `sample`, which was taken on an idle queue.
  static bool IsNeededFor(const ClockAudit& audit, const Sample& sample);

  // `submit_ns` is how long the host usually takes to enqueue the workload.
  Filler(ClockAudit& audit, double submit_ns);

  double length_ns() const { return length_ns_; }
  // As TimeLaunch, but the sample's `host_ns` includes the filler.
  Sample Time(const std::function<Events()>& launch);

 private:
  ClockAudit& audit_;
  double length_ns_;
  double longest_ns_;
};

}  // namespace clgauge
