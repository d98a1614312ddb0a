// Makes a row's counters, facts and label from a workload's timed samples.
#pragma once

#include "support/measure/result.h"
#include "support/measure/session.h"
#include "support/measure/variant.h"
#include "support/measure/workload.h"

namespace clgauge {

Result Summarise(const Session& session, const Variant& variant, const Workload& workload,
                 const Timings& timings);

}  // namespace clgauge
