// What the cases about command queues share.
#pragma once

#include "kernels/queue.cl.h"
#include "support/measure/session.h"
#include "support/opencl/errors.h"

namespace clgauge {

inline constexpr size_t kBusyKernelStarts = 7;

inline ProgramSpec QueueProgram() { return {kernels::queue, {{"STARTS", kBusyKernelStarts}}}; }

// Returns a queue without profiling, as an application would use. On some drivers, profiling adds a
// cost to every command.
inline cl::CommandQueue UnprofiledQueue(const Session& session,
                                        cl_command_queue_properties properties = 0) {
  cl_int status = CL_SUCCESS;
  cl_command_queue queue =
      clCreateCommandQueue(session.handle()(), session.device().handle(), properties, &status);
  CheckStatus(status, "clCreateCommandQueue");
  return cl::CommandQueue(queue);
}

}  // namespace clgauge
