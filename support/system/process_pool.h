// Shares jobs among child processes. Drivers compile under one lock per process, so building
// programs in parallel takes several processes: threads would not help.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "support/system/child_process.h"

namespace clgauge {

struct PoolWork {
  size_t job_count = 0;
  // Has one child do one job, and waits for it. Each child has its own thread for these calls.
  std::function<void(size_t child, size_t job)> run;
  // Called often, on the caller's thread. No job starts after it has returned false.
  std::function<bool()> go_on;
  // Optional. Readies a child for its first job, and is called for one child at a time. Children
  // that still await their turn are killed once no job is left. They are also killed if a child
  // dies or times out while it is prepared, since each of them might take as long to fail.
  std::function<void(size_t child)> prepare;
  // Children begin at evenly spaced jobs. Otherwise the jobs are taken in order.
  bool spreads_out = false;
  // Kill each child as soon as no job is left for it.
  bool stops_children = false;
};

// Returns when no child is busy. The children must be running. One that is lost takes no further
// job, so jobs are left undone if all are lost.
void RunInPool(const std::vector<ChildProcess*>& children, const PoolWork& work);

}  // namespace clgauge
