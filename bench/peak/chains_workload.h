// The workload of peak and fma_sweep.
#pragma once

#include <cstdint>

#include "bench/shared/chains.h"
#include "support/measure/measurement.h"

namespace clgauge {

// A larger scale gives more trips, and then more work-items, unless flags fix them.
Workload ChainsWorkload(Session& session, const Chains& chains, const Trial& trial);

// The same with one wave on each scheduler at a time, whatever --work-items and --local-size say.
Workload OneWaveWorkload(Session& session, const Chains& chains, uint64_t scale);

}  // namespace clgauge
