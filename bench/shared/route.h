// A Route holds the source and destination buffers of one transfer case, and makes the workload
// that times it. Before each sample the sources get new data, and after it the destinations are
// checked. For example, an upload calls PrepareUpload, and then passes Timing a function that calls
// Write.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

#include "bench/shared/payload.h"
#include "support/measure/workload.h"

namespace clgauge {

inline constexpr uint64_t kLargestUsualTransfer = 6 * kGiB;

// How many buffers of the case's size a transfer mode needs.
struct Footprint {
  uint64_t on_host = 1;
  uint64_t on_device = 1;
  uint64_t staged = 0;  // Staging copies that a discrete device's driver may keep in host memory.
};

enum class HostMemory { kPageable, kPinned };

// A command queue whose destructor waits for its commands. After a failure, commands may still be
// using memory, so declare the queue after that memory: it is then destroyed first.
class DrainedQueue {
 public:
  explicit DrainedQueue(cl::CommandQueue queue) : queue_(std::move(queue)) {}
  DrainedQueue(const DrainedQueue&) = delete;
  DrainedQueue& operator=(const DrainedQueue&) = delete;
  ~DrainedQueue() {
    // Without the marker, Mesa 22 would not wait for what has been flushed already.
    clEnqueueMarkerWithWaitList(queue_(), 0, nullptr, nullptr);
    clFinish(queue_());
  }

  const cl::CommandQueue& operator*() const { return queue_; }
  const cl::CommandQueue* operator->() const { return &queue_; }

 private:
  cl::CommandQueue queue_;
};

struct Route {
  // A new route has only one buffer, `to_device`.
  Route(Session& owner, uint64_t size, const Footprint& footprint = {});

  void AddHostSource(HostMemory memory);
  void AddHostDestination(HostMemory memory);

  // These set up a new route's buffers for a plain upload, or for a download.
  void PrepareUpload(HostMemory source);
  void PrepareDownload(HostMemory destination);

  // Two ways to copy `from_host` to `to_device`: a blocking write, or a memcpy into a map.
  Events Write();
  Events CopyIntoMap();
  // StartWrite copies `from_host` to `to_device`, and StartRead copies `from_device` to `to_host`.
  // Both flush the queue and return without waiting.
  Events StartWrite();
  Events StartRead();

  // Returns the workload that times `move` on the host clock.
  Workload Timing(std::function<Events()> move);

  Session& session;
  uint64_t bytes;
  Payload payload;
  // A transfer mode uses only some of these two sources and two destinations.
  HostBuffer from_host;
  Buffer from_device;
  HostBuffer to_host;
  Buffer to_device;
  std::byte* data = nullptr;       // This sample's data, within `from_host`.
  bool matched_in_sample = false;  // Whether the timed part ends with Payload::Match.
  DrainedQueue queue;
};

// Forces a warm-up at every size, for a transfer mode whose first sample makes the driver allocate.
Workload Warmed(Workload workload);

}  // namespace clgauge
