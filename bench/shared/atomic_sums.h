// The host's side of kernels/atomics.cl, in which work-items add to counters.
#pragma once

#include <cstdint>

#include "bench/shared/ways.h"
#include "support/measure/workload.h"

namespace clgauge {

enum class AtomicAddition {
  kUint,
  kUintByLoop,  // Repeats atomic_cmpxchg until it succeeds.
  kUlong,
  kFloat,  // Uses a compare-exchange loop only if the device has nothing better.
};

// kGlobal and kLocal give each work-item a counter in that memory. With kContended, all work-items
// share one counter in global memory.
enum class CounterPlace { kGlobal, kLocal, kContended };

class AtomicSums {
 public:
  // Throws a Skip if the device has no way to make the addition.
  AtomicSums(Session& session, AtomicAddition addition, CounterPlace place);

  // Counts each addition as one `unit`, however many attempts it takes.
  Workload WorkloadAt(uint64_t scale, Unit unit) const;

 private:
  struct Grid {
    uint64_t groups;
    size_t group_size;
    cl_uint trips;
    bool can_grow;
  };

  bool RetriesCollide() const;
  Grid GridAt(const cl::Kernel& kernel, uint64_t scale) const;

  Session& session_;
  AtomicAddition addition_;
  CounterPlace place_;
  Way way_;
  cl_uint seed_;
};

}  // namespace clgauge
