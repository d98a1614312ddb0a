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
  std::string overrun;  // The first access outside a known object, in words.

  bool too_long = false;  // The step limit came before the end.
  bool diverged = false;  // The work-items of a group did not all reach the same barrier.
  bool divided_by_zero = false;
  uint64_t races = 0;
  uint64_t repeated_stores = 0;  // Of the value that another work-item has already put there.
  uint64_t global_stores = 0;
  uint64_t repeated_local_stores = 0;
  uint64_t local_stores = 0;
  uint64_t uninitialized_reads = 0;  // Of local memory.

  uint64_t bad_conversions = 0;  // To an integer, of a real that does not fit: devices differ.
  bool stored_non_finite = false;

  uint64_t steps = 0;
  uint64_t accesses = 0;  // To global and local memory.
  uint64_t global_accesses = 0;
  uint64_t items = 0;  // Work-items started.
  uint64_t items_accessing = 0;
  uint64_t items_storing = 0;
  bool changed_output = false;

  // Fractions of the kernel's memory accesses and of its loops.
  double coverage = 0;
  double loops_entered = 0;
  double loops_repeated = 0;
  double loops_busy = 0;  // The share of arrivals at a loop that make a trip, averaged over loops.

  std::vector<uint64_t> extents;  // Bytes reached, for each parameter.
};

}  // namespace clgauge::drive::sim
