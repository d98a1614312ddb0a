// The OpenCL context that all cases on one device share.
#pragma once

#include <optional>
#include <span>

#include "support/opencl/device.h"
#include "support/opencl/memory_budget.h"
#include "support/opencl/programs.h"

namespace clgauge {

class Context {
 public:
  explicit Context(const Device& device, std::optional<uint64_t> max_memory = std::nullopt);

  const Device& device() const { return device_; }
  const cl::Context& handle() const { return handle_; }
  const cl::CommandQueue& queue() const { return queue_; }
  MemoryBudget& memory() { return memory_; }
  ProgramCache& programs() { return programs_; }
  const ProgramCache& programs() const { return programs_; }

  // A new in-order queue, with profiling enabled unless the driver refuses that.
  cl::CommandQueue NewQueue() const;
  cl::Program Program(const ProgramSpec& spec) { return programs_.Get(spec); }
  cl::Kernel Kernel(const ProgramSpec& spec, const char* name) { return {Program(spec), name}; }

  // The largest work-group that the driver reports for `kernel`.
  size_t GroupLimit(const cl::Kernel& kernel) const;
  // The largest power of two, up to `wanted`, that `kernel` can have as its work-group size.
  size_t GroupSize(const cl::Kernel& kernel, size_t wanted) const;
  // Throws a Skip unless `kernel` can run in work-groups of exactly `size`.
  void RequireGroupSize(const cl::Kernel& kernel, size_t size) const;
  // Throws a Skip unless the device allows work-groups of `size` with `local_bytes` of local
  // memory. Call this before building a kernel that is specialised for those sizes.
  void RequireGroup(size_t size, uint64_t local_bytes) const;

 private:
  Device device_;
  cl::Context handle_;
  cl::CommandQueue queue_;
  MemoryBudget memory_;
  ProgramCache programs_;
};

// Waits for the events, of any queues, and throws unless each one's command completed. Null
// events are passed over.
void Await(std::span<const cl::Event> events);

}  // namespace clgauge
