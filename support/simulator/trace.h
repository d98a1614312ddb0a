// What a simulated launch did.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace clgauge::drive::sim {

struct Trace {
  // The instructions that went out of bounds, were misaligned or followed a null pointer.
  std::set<const void*> faults;
  std::string overrun;  // A description of the first out-of-bounds access, or "".

  bool too_long = false;  // The simulation hit its limit on steps or memory before it ended.
  bool diverged = false;  // The work-items of a group did not all reach the same barrier.
  bool divided_by_zero = false;
  uint64_t races = 0;
  // Global stores of the value that another work-item had already stored there.
  uint64_t repeated_stores = 0;
  uint64_t global_stores = 0;
  uint64_t repeated_local_stores = 0;
  uint64_t local_stores = 0;
  uint64_t uninitialized_reads = 0;  // Reads of local memory that nothing had written.

  // Out-of-range conversions from floating point to integer, whose results differ between devices.
  uint64_t bad_conversions = 0;
  bool stored_non_finite = false;

  uint64_t steps = 0;
  uint64_t accesses = 0;  // Accesses to global and local memory.
  uint64_t global_accesses = 0;
  uint64_t items = 0;  // Work-items started.
  uint64_t items_accessing = 0;
  uint64_t items_storing = 0;
  bool changed_output = false;

  // The fractions of the kernel's memory-access instructions that ran (a store counts double), of
  // its loops that made a trip, and of its loops that made more than one trip on some entry.
  double coverage = 0;
  double loops_entered = 0;
  double loops_repeated = 0;
  double loops_busy = 0;  // The share of arrivals at a loop that make a trip, averaged over loops.

  std::vector<uint64_t> extents;  // For each parameter, the end of the furthest access, in bytes.
};

}  // namespace clgauge::drive::sim
