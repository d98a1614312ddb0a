// Runs a workload, checking every sample, until its time is known well enough.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/measure/session.h"
#include "support/measure/workload.h"

namespace clgauge {

struct Timings {
  std::vector<Sample> samples;
  std::vector<double> nanoseconds;  // Of each sample, by the clock that can be believed.
  std::string clock_note;           // Empty for the event timer.
};

// Prepares the workload at ever larger scales, from 1, until a sample lasts about `target_ns` or
// it can grow no more.
Workload Calibrate(Session& session, double target_ns,
                   const std::function<Workload(uint64_t scale)>& prepare);

// A few samples: enough to rank a variant and to know that it is right.
Timings SampleBriefly(Session& session, const Workload& workload);

// Warms up, then samples until the median is steady or the budget is spent.
Timings SampleFully(Session& session, const Workload& workload);

}  // namespace clgauge
