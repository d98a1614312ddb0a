#include "support/opencl/buffer.h"

#include <algorithm>

#include "support/opencl/errors.h"
#include "support/system/memory.h"
#include "support/system/units.h"

namespace clgauge {
namespace {

// Keeps each command short on a slow device.
constexpr uint64_t kLongestCopy = 64 * kMiB;

}  // namespace

bool IsOutOfMemory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
         status == CL_OUT_OF_RESOURCES || status == CL_INVALID_BUFFER_SIZE;
}

// CL_OUT_OF_RESOURCES means a lack of memory only from calls that allocate. Other calls return it
// for a crashed kernel, or a device that was reset.
bool LacksMemory(const cl::Error& error) {
  const std::string_view call = error.what();
  if (call == "clCreateBuffer" || call == "clCreateImage" || call == "clEnqueueMapBuffer") {
    return IsOutOfMemory(error.err()) || error.err() == CL_MAP_FAILURE;
  }
  return error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_HOST_MEMORY;
}

Buffer Allocate(Context& context, uint64_t bytes, cl_mem_flags flags) {
  Buffer buffer{.bytes = bytes,
                .lease = context.memory().Take({.device = bytes, .largest_buffer = bytes})};
  try {
    buffer.handle = cl::Buffer(context.handle(), flags, bytes);
    // Drivers defer the allocation, and its failure, to first use.
    const std::byte first_use{};
    context.queue().enqueueWriteBuffer(buffer.handle, CL_TRUE, bytes - 1, 1, &first_use);
  } catch (const cl::Error& error) {
    if (!IsOutOfMemory(error.err())) throw;
    throw Skip(SkipKind::kMemory,
               fmt::format("cannot allocate {}: {}", FormatBytes(bytes), Describe(error)));
  }
  return buffer;
}

HostBuffer AllocateHost(Context& context, uint64_t bytes) {
  MemoryLease lease = context.memory().Take({.host = bytes});
  return {AllocatePages(bytes), bytes, std::move(lease)};
}

void WriteRepeating(Context& context, const Buffer& buffer, std::span<const std::byte> period) {
  const cl::CommandQueue& queue = context.queue();
  uint64_t filled = std::min<uint64_t>(period.size(), buffer.bytes);
  queue.enqueueWriteBuffer(buffer.handle, CL_TRUE, 0, filled, period.data());
  for (uint64_t step = filled; filled < buffer.bytes;) {
    const uint64_t length = std::min(step, buffer.bytes - filled);
    queue.enqueueCopyBuffer(buffer.handle, buffer.handle, 0, filled, length);
    filled += length;
    if (filled <= kLongestCopy) step = filled;
  }
  queue.finish();
}

}  // namespace clgauge
