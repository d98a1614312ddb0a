// Makes a kernel crash if it reads or writes past the end of a buffer. This needs a CPU driver that
// works in the host's memory, as PoCL does.
//   GUARD_BUFFERS=1     Inaccessible pages follow each buffer, once it is padded to a multiple of
//                       128 bytes. A buffer that is pinned, or has a host pointer, is not guarded.
#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <span>

#include "test/faulty_driver/layer.h"

namespace clgauge::faulty {
namespace guards {

constexpr size_t kBufferAlignment = 128;
constexpr size_t kGuardBytes = 1 << 20;  // A multiple of any page size.

Table below;

size_t RoundUp(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

void CL_CALLBACK Unmap(cl_mem /*buffer*/, void* data) {
  const std::unique_ptr<std::span<std::byte>> mapping(static_cast<std::span<std::byte>*>(data));
  munmap(mapping->data(), mapping->size());
}

cl_mem Create(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
  if (host != nullptr || (flags & CL_MEM_ALLOC_HOST_PTR) != 0) {
    return below.clCreateBuffer(context, flags, bytes, host, status);
  }
  const size_t usable = RoundUp(bytes, kGuardBytes);
  auto* start = static_cast<std::byte*>(
      mmap(nullptr, usable + kGuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(start, usable, PROT_READ | PROT_WRITE);
  cl_mem buffer = below.clCreateBuffer(context, flags | CL_MEM_USE_HOST_PTR, bytes,
                                       start + usable - RoundUp(bytes, kBufferAlignment), status);
  below.clSetMemObjectDestructorCallback(buffer, Unmap, new std::span(start, usable + kGuardBytes));
  return buffer;
}

}  // namespace guards

void InstallGuards(Table& table) {
  guards::below = table;
  if (!Setting("GUARD_BUFFERS").empty()) table.clCreateBuffer = guards::Create;
}

}  // namespace clgauge::faulty
