#include "support/opencl/context.h"

#include <algorithm>
#include <bit>

#include "support/opencl/errors.h"
#include "support/system/units.h"

namespace clgauge {

Context::Context(const Device& device, std::optional<uint64_t> max_memory)
    : device_(device),
      handle_(device.NewContext()),
      queue_(NewQueue()),
      memory_(device, max_memory),
      programs_(handle_, device) {}

cl::CommandQueue Context::NewQueue() const {
  // Use the OpenCL 1.2 call, because even a newer platform may have a device that lacks
  // clCreateCommandQueueWithProperties.
  cl_int status = CL_SUCCESS;
  cl_command_queue queue =
      clCreateCommandQueue(handle_(), device_.handle(), CL_QUEUE_PROFILING_ENABLE, &status);
  if (status != CL_SUCCESS) queue = clCreateCommandQueue(handle_(), device_.handle(), 0, &status);
  CheckStatus(status, "clCreateCommandQueue");
  return cl::CommandQueue(queue);
}

size_t Context::GroupLimit(const cl::Kernel& kernel) const {
  return std::clamp<size_t>(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_.handle), 1,
                            device_.max_group_size);
}

size_t Context::GroupSize(const cl::Kernel& kernel, size_t wanted) const {
  return std::bit_floor(std::min(wanted, GroupLimit(kernel)));
}

void Context::RequireGroupSize(const cl::Kernel& kernel, size_t size) const {
  if (size <= GroupLimit(kernel)) return;
  // NVIDIA's driver reports 256 for every kernel, so ignore its limit. It will refuse a launch that
  // is really too large.
  if (device_.nvidia_capability > 0 && size <= device_.max_group_size) return;
  throw Skip(
      SkipKind::kUnsupported,
      fmt::format("needs work-groups of {}; this kernel's limit is {}", size, GroupLimit(kernel)));
}

void Context::RequireGroup(size_t size, uint64_t local_bytes) const {
  if (size > device_.max_group_size) {
    throw Skip(SkipKind::kUnsupported,
               fmt::format("needs work-groups of {}; the device's limit is {}", size,
                           device_.max_group_size));
  }
  if (local_bytes > device_.local_memory) {
    throw Skip(SkipKind::kUnsupported,
               fmt::format("needs {} of local memory; the device has {}", FormatBytes(local_bytes),
                           FormatBytes(device_.local_memory)));
  }
}

void Await(std::span<const cl::Event> events) {
  // Wait for the last event first. On an in-order queue, the other waits then return at once.
  for (auto event = events.rbegin(); event != events.rend(); ++event) {
    if ((*event)() == nullptr) continue;
    const cl_int waited = clWaitForEvents(1, &(*event)());
    // If the command itself failed, its own status gives the better error: for example, an
    // allocation that failed at first use.
    if (waited != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
      CheckStatus(waited, "clWaitForEvents");
    }
    const cl_int status = event->getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
    if (status < 0) throw cl::Error(status, "an enqueued command");
    CheckStatus(waited, "clWaitForEvents");
    if (status != CL_COMPLETE) throw WrongOutput("a wait returned before its command completed");
  }
}

}  // namespace clgauge
