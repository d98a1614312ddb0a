// What a device draws while it runs one workload without a pause.
#pragma once

#include <optional>

#include "support/measure/conditions.h"
#include "support/measure/session.h"

namespace clgauge {

// Takes some seconds. Unset, at once, where the device does not tell its power. Also unset if
// another process is using the device.
std::optional<Power> MeasurePower(Session& session, const Workload& workload,
                                  Conditions& conditions);

// `watts` and `work_per_joule`, if the power was measured.
Counters PowerCounters(const Work& work, const Timings& timings);
// A warning if the device was often idle while its power was read.
Warnings PowerWarnings(const Timings& timings);

}  // namespace clgauge
