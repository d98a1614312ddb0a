// The working-set sizes of bandwidth/cache and latency/memory.
#pragma once

#include <cstdint>
#include <set>

#include "support/measure/device_benchmark.h"
#include "support/system/units.h"

namespace clgauge {

inline constexpr uint64_t kSmallestWorkingSet = 4 * kKiB;

class WorkingSetSweep : public DeviceBenchmark {
 protected:
  WorkingSetSweep() {
    SizeAtMost(8 * kGiB, kSmallestWorkingSet);
    // One size in each level of most devices' memory hierarchy.
    InOverview("bytes:(16384|4194304|268435456)$");
  }
};

// Adds a case for each working set. All are multiples of kSmallestWorkingSet.
inline void WorkingSets(Benchmark* cases) {
  cases->ArgName("bytes");
  AfterFlags([cases](const Settings& settings) {
    if (settings.sizes.empty()) cases->RangeMultiplier(2)->Range(kSmallestWorkingSet, kGiB);
    std::set<uint64_t> added;  // Several sizes may round to one working set.
    for (const uint64_t size : settings.sizes) {
      const uint64_t bytes = RoundUp(size, kSmallestWorkingSet);
      if (added.insert(bytes).second) cases->Arg(static_cast<int64_t>(bytes));
    }
  });
}

}  // namespace clgauge
