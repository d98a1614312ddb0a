// Runs a workload, checking every sample, until its time is known well enough.
#pragma once

#include <functional>
#include <limits>
#include <string>

#include "support/measure/session.h"
#include "support/measure/variant.h"
#include "support/measure/workload.h"

namespace clgauge {

// One checked sample on an idle queue, at whatever clock the device has.
Sample RunOnce(Session& session, const Workload& workload, Check check = Check::kChecksum);

// Prepares the workload at ever larger scales, from 1, until the device works on a sample for about
// `target_ns`, or it can grow no more.
Workload Calibrate(Session& session, double target_ns,
                   const std::function<Workload(uint64_t scale)>& prepare);

// Whether the driver refused a launch for needing too many registers, too much local memory or too
// large a work-group. Only a launch reveals these limits.
bool IsRefusedLaunch(const cl::Error& error);

// A variant's cost for Tune: nanoseconds per unit of work, from a few checked samples. If a long
// run is expected to cost far more than `to_beat`, returns the estimate without running it. Throws
// a Skip if the driver refuses the launch but the context still works.
double TrialCost(Session& session, const std::string& case_name, const Variant& variant,
                 const std::function<Workload()>& prepare,
                 double to_beat = std::numeric_limits<double>::infinity());

// Warms up, then samples until the median is steady or the budget is spent.
Timings SampleFully(Session& session, const Workload& workload);

}  // namespace clgauge
