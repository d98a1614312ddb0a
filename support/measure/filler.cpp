#include "support/measure/filler.h"

#include <algorithm>

namespace clgauge {
namespace {

constexpr double kShortSampleUpToNs = 1e6;
constexpr double kShortInRoundTrips = 10;
constexpr double kLongestFillerNs = 25e6;
constexpr double kFillerMargin = 1.5;

}  // namespace

bool Filler::IsNeededFor(const ClockAudit& audit, const Sample& sample) {
  if (audit.fault() != TimerFault::kNone || ImpossibleTime(sample) != TimerFault::kNone) {
    return false;
  }
  const double launching_ns = audit.round_trip_ns() * static_cast<double>(sample.commands);
  return sample.event_ns < std::max(kShortSampleUpToNs, kShortInRoundTrips * launching_ns);
}

// The round trip allows for commands that are still on their way when the last call returns.
Filler::Filler(ClockAudit& audit, double submit_ns)
    : audit_(audit),
      length_ns_(std::min(kFillerMargin * submit_ns + audit.round_trip_ns(), kLongestFillerNs)),
      // Limit the filler's growth: if a driver runs each command as it is enqueued, no filler is
      // ever long enough.
      longest_ns_(std::min(3 * length_ns_, kLongestFillerNs)) {}

Sample Filler::Time(const std::function<Events()>& launch) {
  const double filler_ns = length_ns_;
  cl::Event filler;
  Sample sample = TimeLaunch([&] {
    filler = audit_.spinner().Enqueue(audit_.StepsLasting(filler_ns));
    Events events = launch();
    if (filler.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE) {
      length_ns_ = std::min(kFillerMargin * length_ns_, longest_ns_);
    }
    return events;
  });
  Await({&filler, 1});
  sample.filler_ns = filler_ns + audit_.round_trip_ns();
  return sample;
}

}  // namespace clgauge
