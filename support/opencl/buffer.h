// Device and host memory, within the context's budget.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "support/opencl/context.h"

namespace clgauge {

struct Buffer {
  cl::Buffer handle;
  uint64_t bytes = 0;
  MemoryLease lease;
};

// Page-aligned, since drivers copy unaligned memory many times slower.
struct HostBuffer {
  std::shared_ptr<std::byte> pages;
  uint64_t bytes = 0;
  MemoryLease lease;

  std::byte* data() const { return pages.get(); }
};

// Whether a status from creating or first using memory means that there is not enough of it.
bool IsOutOfMemory(cl_int status);
// Whether an error from any OpenCL call means that there is not enough memory.
bool LacksMemory(const cl::Error& error);

// These throw a Skip when the budget or the driver refuses, at creation or at first use.
Buffer Allocate(Context& context, uint64_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE);
HostBuffer AllocateHost(Context& context, uint64_t bytes);

// Fills `buffer` with repeats of `period`. Only one period crosses the bus.
void WriteRepeating(Context& context, const Buffer& buffer, std::span<const std::byte> period);

// A buffer of `count` elements that repeats `period`.
template <typename T>
Buffer Upload(Context& context, const std::vector<T>& period, uint64_t count) {
  Buffer buffer = Allocate(context, count * sizeof(T));
  WriteRepeating(context, buffer, std::as_bytes(std::span(period)));
  return buffer;
}

template <typename T>
Buffer Upload(Context& context, const std::vector<T>& values) {
  return Upload(context, values, values.size());
}

}  // namespace clgauge
