// Makes a kernel crash if it reads or writes past the end of a buffer. This needs a CPU driver that
// works in the host's memory, as PoCL does.
//   GUARD_BUFFERS=1     Inaccessible pages follow each buffer, once it is padded to a multiple of
//                       128 bytes. A buffer that is pinned, or has a host pointer, is not guarded.
#include <mutex>

#include "support/system/guarded_pages.h"
#include "support/system/units.h"
#include "test/faulty_driver/layer.h"

namespace clgauge::faulty {
namespace guards {

constexpr size_t kBufferAlignment = 128;

Table below;
// GuardedPages is not thread-safe, and the driver may destroy a buffer on one of its own threads.
std::mutex mutex;

GuardedPages* AllocatePages(size_t bytes) {
  const std::lock_guard lock(mutex);
  return new GuardedPages(bytes, /*exit_status=*/1);  // Without CatchFaults, a fault is a SIGSEGV.
}

void CL_CALLBACK FreePages(cl_mem /*buffer*/, void* pages) {
  const std::lock_guard lock(mutex);
  delete static_cast<GuardedPages*>(pages);
}

cl_mem Create(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
  if (host != nullptr || (flags & CL_MEM_ALLOC_HOST_PTR) != 0) {
    return below.clCreateBuffer(context, flags, bytes, host, status);
  }
  GuardedPages* memory = AllocatePages(bytes);
  void* start = memory->pages().last(RoundUp(bytes, kBufferAlignment)).data();
  cl_mem buffer = below.clCreateBuffer(context, flags | CL_MEM_USE_HOST_PTR, bytes, start, status);
  below.clSetMemObjectDestructorCallback(buffer, FreePages, memory);
  return buffer;
}

}  // namespace guards

void InstallGuards(Table& table) {
  guards::below = table;
  if (!Setting("GUARD_BUFFERS").empty()) table.clCreateBuffer = guards::Create;
}

}  // namespace clgauge::faulty
