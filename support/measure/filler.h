// A launch into an idle queue is charged the host's time to submit it, and so is each gap in which
// the device waits for the next command. A filler keeps the device busy until all are submitted.
#pragma once

#include "support/measure/clock_audit.h"

namespace clgauge {

class Filler {
 public:
  // Whether the submission is a noticeable part of this sample, taken on an idle queue.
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
