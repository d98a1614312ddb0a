// A kernel of adjustable duration whose output is checked. It has its own queue, so that it can run
// beside other work.
#pragma once

#include <cstdint>

#include "bench/shared/recurrence.h"
#include "bench/shared/route.h"
#include "support/measure/workload.h"

namespace clgauge {

class BusyKernel {
 public:
  BusyKernel(Session& session, uint64_t groups);

  // Returns the number of trips that takes about `nanoseconds`, capped to fit one short launch.
  cl_uint TripsLasting(double nanoseconds);
  // The workload's launch flushes the queue and returns without waiting.
  Workload WorkloadOf(cl_uint trips);

 private:
  Session& session_;
  uint64_t groups_;
  Recurrence recurrence_;
  Buffer first_x_;
  Buffer first_y_;
  DrainedQueue queue_;
};

// The time of one checked sample on the host's clock, less the cost of a launch and its wait.
double TimeAlone(Session& session, const Workload& workload);
// The shortest of three such times.
double BestTimeAlone(Session& session, const Workload& workload);

}  // namespace clgauge
