// Copies that fall short, and memory that runs out.
//   COPY=how            half, all_but_one (of the bytes) or marker (nothing moves).
//   COPIES=read,write,copy,map   Which kinds are struck [all]. A map works on a copy of the
//                       buffer, as on a discrete device.
//   LARGER_THAN=N       Only copies and buffers of more than N bytes are struck.
//   ALLOCATION=when     create, write (any transfer), launch, or event (the launch's status).
//   WATCH_UPLOADS=1     Large uploads and downloads are logged, with what makes them unfair, and
//                       an upload with its first word. So is the size of each pinned buffer.
// Filling, writing or copying to a buffer whose map works on a copy is logged as undefined.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "test/faulty_driver/layer.h"

namespace clgauge::faulty {
namespace memory {

constexpr size_t kPage = 4096;
constexpr size_t kLargeCopy = 1 << 20;

struct Mapping {
  cl_mem buffer;
  size_t offset;
  size_t size;
  bool writes;
};

Table below;
std::mutex mutex;
std::map<void*, Mapping> mappings;
std::set<cl_mem> unbacked_buffers;
std::set<cl_kernel> doomed_kernels;
std::set<cl_event> doomed_events;

bool IsLarge(size_t bytes) { return static_cast<double>(bytes) > Number("LARGER_THAN", 0); }

bool Concerns(const std::string& kind) {
  const std::string kinds = Setting("COPIES");
  return !Setting("COPY").empty() && (kinds.empty() || kinds.find(kind) != std::string::npos);
}

size_t BytesMoved(const std::string& kind, cl_mem buffer, size_t bytes) {
  if (!Concerns(kind) || !IsLarge(bytes) || !Strikes(buffer)) return bytes;
  Log("struck " + kind);
  const std::string how = Setting("COPY");
  return how == "half" ? bytes / 2 : how == "all_but_one" ? bytes - 1 : 0;
}

bool IsUnbacked(cl_mem buffer, const std::string& when) {
  const std::lock_guard lock(mutex);
  return Setting("ALLOCATION") == when && unbacked_buffers.contains(buffer);
}

void Watch(cl_mem buffer, const void* host, size_t bytes, bool is_upload) {
  if (bytes < kLargeCopy || Setting("WATCH_UPLOADS").empty()) return;
  Log(is_upload ? "upload" : "download");
  cl_mem_flags flags = 0;
  below.clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, nullptr);
  if ((flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0) {
    Log("unfair: a copy within host memory");
  }
  if (reinterpret_cast<uintptr_t>(host) % kPage != 0) return Log("unfair: unaligned host memory");
  std::vector<unsigned char> resident(bytes / kPage);
  mincore(const_cast<void*>(host), resident.size() * kPage, resident.data());
  if (std::count(resident.begin(), resident.end(), 0) > 0) Log("unfair: untouched host pages");
  if (!is_upload) return;
  const auto* words = static_cast<const uint32_t*>(host);
  Log("first word " + std::to_string(words[0]));
  if (std::set(words, words + kPage).size() < 4) Log("unfair: constant data");
}

void WatchWriteTo(cl_mem buffer) {
  const std::lock_guard lock(mutex);
  for (const auto& [copy, mapping] : mappings) {
    if (mapping.buffer == buffer) Log("undefined: a mapped buffer is written");
  }
}

cl_mem Create(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
  const bool fails = !Setting("ALLOCATION").empty() && IsLarge(bytes) && Armed();
  if (fails) Log("struck allocation");
  if (fails && Setting("ALLOCATION") == "create") {
    if (status != nullptr) *status = static_cast<cl_int>(Number("STATUS", -4));
    return nullptr;
  }
  if ((flags & CL_MEM_ALLOC_HOST_PTR) != 0 && !Setting("WATCH_UPLOADS").empty())
    Log("pinned MiB " + std::to_string(bytes >> 20));
  cl_mem buffer = below.clCreateBuffer(context, flags, bytes, host, status);
  Forget(buffer);
  const std::lock_guard lock(mutex);
  unbacked_buffers.erase(buffer);
  if (fails) unbacked_buffers.insert(buffer);
  return buffer;
}

cl_int Read(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
            void* host, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  if (IsUnbacked(buffer, "write")) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (event != nullptr)
    Watch(buffer, host, bytes, false);  // Without an event it is a check's, untimed.
  bytes = BytesMoved("read", buffer, bytes);
  if (bytes == 0) return below.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  return below.clEnqueueReadBuffer(queue, buffer, blocks, offset, bytes, host, waits, wait_list,
                                   event);
}

cl_int Write(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
             const void* host, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  if (IsUnbacked(buffer, "write")) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (event != nullptr) Watch(buffer, host, bytes, true);
  WatchWriteTo(buffer);
  bytes = BytesMoved("write", buffer, bytes);
  if (bytes == 0) return below.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  return below.clEnqueueWriteBuffer(queue, buffer, blocks, offset, bytes, host, waits, wait_list,
                                    event);
}

cl_int Copy(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
            size_t bytes, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  if (IsUnbacked(to, "write")) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  WatchWriteTo(to);
  bytes = BytesMoved("copy", to, bytes);
  if (bytes == 0) return below.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  return below.clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, bytes, waits, wait_list,
                                   event);
}

cl_int Fill(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_bytes,
            size_t offset, size_t bytes, cl_uint waits, const cl_event* wait_list,
            cl_event* event) {
  WatchWriteTo(buffer);
  return below.clEnqueueFillBuffer(queue, buffer, pattern, pattern_bytes, offset, bytes, waits,
                                   wait_list, event);
}

void* Map(cl_command_queue queue, cl_mem buffer, cl_bool /*blocks*/, cl_map_flags flags,
          size_t offset, size_t bytes, cl_uint waits, const cl_event* wait_list, cl_event* event,
          cl_int* status) {
  void* copy = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const size_t moved = (flags & CL_MAP_READ) != 0 ? BytesMoved("map", buffer, bytes) : bytes;
  if (moved > 0) {
    below.clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, moved, copy, 0, nullptr, nullptr);
  }
  const cl_int result = below.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  if (status != nullptr) *status = result;
  const std::lock_guard lock(mutex);
  mappings[copy] = {buffer, offset, bytes, flags != CL_MAP_READ};
  return copy;
}

cl_int Unmap(cl_command_queue queue, cl_mem buffer, void* copy, cl_uint waits,
             const cl_event* wait_list, cl_event* event) {
  const std::lock_guard lock(mutex);
  const Mapping mapping = mappings.at(copy);
  below.clFinish(queue);
  if (const size_t moved = mapping.writes ? BytesMoved("map", buffer, mapping.size) : 0) {
    below.clEnqueueWriteBuffer(queue, buffer, CL_TRUE, mapping.offset, moved, copy, 0, nullptr,
                               nullptr);
  }
  mappings.erase(copy);
  munmap(copy, mapping.size);
  return below.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
}

cl_kernel CreateKernel(cl_program program, const char* name, cl_int* status) {
  cl_kernel kernel = below.clCreateKernel(program, name, status);
  const std::lock_guard lock(mutex);
  doomed_kernels.erase(kernel);
  return kernel;
}

cl_int SetArgument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const std::lock_guard lock(mutex);
  if (size == sizeof(cl_mem) && value != nullptr &&
      unbacked_buffers.contains(*static_cast<const cl_mem*>(value))) {
    doomed_kernels.insert(kernel);
  }
  return below.clSetKernelArg(kernel, index, size, value);
}

cl_int Launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
              const size_t* global, const size_t* local, cl_uint waits, const cl_event* wait_list,
              cl_event* event) {
  const std::lock_guard lock(mutex);
  if (!doomed_kernels.contains(kernel)) {
    return below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits,
                                        wait_list, event);
  }
  if (Setting("ALLOCATION") == "launch" || event == nullptr) {
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  }
  below.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  doomed_events.insert(*event);
  return below.clRetainEvent(*event);  // So that its address is never reused.
}

bool IsDoomed(cl_event event) {
  const std::lock_guard lock(mutex);
  return doomed_events.contains(event);
}

cl_int Wait(cl_uint count, const cl_event* events) {
  const cl_int status = below.clWaitForEvents(count, events);
  return std::any_of(events, events + count, IsDoomed)
             ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
             : status;
}

cl_int EventInfo(cl_event event, cl_event_info name, size_t size, void* value, size_t* size_out) {
  if (name != CL_EVENT_COMMAND_EXECUTION_STATUS || !IsDoomed(event)) {
    return below.clGetEventInfo(event, name, size, value, size_out);
  }
  return Answer(BytesOf<cl_int>(CL_MEM_OBJECT_ALLOCATION_FAILURE), size, value, size_out);
}

}  // namespace memory

void InstallMemory(Table& table) {
  memory::below = table;
  table.clCreateBuffer = memory::Create;
  table.clEnqueueReadBuffer = memory::Read;
  table.clEnqueueWriteBuffer = memory::Write;
  table.clEnqueueCopyBuffer = memory::Copy;
  table.clEnqueueFillBuffer = memory::Fill;
  if (memory::Concerns("map")) {
    table.clEnqueueMapBuffer = memory::Map;
    table.clEnqueueUnmapMemObject = memory::Unmap;
  }
  if (Setting("ALLOCATION") != "launch" && Setting("ALLOCATION") != "event") return;
  table.clCreateKernel = memory::CreateKernel;
  table.clSetKernelArg = memory::SetArgument;
  table.clEnqueueNDRangeKernel = memory::Launch;
  table.clWaitForEvents = memory::Wait;
  table.clGetEventInfo = memory::EventInfo;
}

}  // namespace clgauge::faulty
