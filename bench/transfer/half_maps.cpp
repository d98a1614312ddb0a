// The half of a mapped transfer that moves the data, without the host's memcpy: the unmap after
// writing, and the map for reading.
#include <cstring>
#include <utility>

#include "bench/transfer/transfer.h"
#include "support/opencl/host_visible.h"

namespace clgauge {
namespace {

class HalfMap : public Transfer {
 protected:
  HalfMap() { Reporting({"memcpy_ns"}); }
};

// A map that lasts from one step of a sample to another, or until a failure ends the case.
class OpenMap {
 public:
  OpenMap(const Route& route, const Buffer& buffer) : queue_(*route.queue), buffer_(buffer) {}
  OpenMap(const OpenMap&) = delete;
  OpenMap& operator=(const OpenMap&) = delete;
  ~OpenMap() {
    if (data_ != nullptr)
      clEnqueueUnmapMemObject(queue_(), buffer_.handle(), data_, 0, nullptr, nullptr);
  }

  std::byte* data() const { return data_; }
  void Map(cl_map_flags flags) { data_ = MapBuffer(queue_, buffer_.handle, buffer_.bytes, flags); }
  Events Unmap() {
    Events events(1);
    queue_.enqueueUnmapMemObject(buffer_.handle, std::exchange(data_, nullptr), nullptr,
                                 events.data());
    return events;
  }

 private:
  cl::CommandQueue queue_;
  Buffer buffer_;
  std::byte* data_ = nullptr;
};

Counters TimedMemcpy(std::byte* to, const std::byte* from, uint64_t bytes) {
  const Stopwatch watch;
  std::memcpy(to, from, bytes);
  return {{"memcpy_ns", watch.Nanoseconds()}};
}

// Whether mapping the buffer gives its own memory, and not a copy. This compares addresses, because
// changing a mapped buffer to see whether the map changes too would be undefined behaviour.
bool IsMappedInPlace(const Route& route, const Buffer& buffer) {
  const uint64_t on_device = route.payload.AddressOnDevice(buffer);
  OpenMap first(route, buffer);
  OpenMap second(route, buffer);
  first.Map(CL_MAP_READ);
  second.Map(CL_MAP_READ);
  // A device that shares the host's memory may see that memory at other addresses. On such a
  // device, the driver is known to copy only if two maps get different addresses.
  return reinterpret_cast<uintptr_t>(first.data()) == on_device ||
         (route.session.device().shares_host_memory && first.data() == second.data());
}

Workload RatedIfCopied(const Route& route, const Buffer& buffer, Workload workload) {
  Allocating(route.bytes, [&] {
    if (IsMappedInPlace(route, buffer)) MarkZeroCopy(workload);
    route.queue->finish();  // Keep those unmaps out of the first sample.
  });
  return Warmed(std::move(workload));
}

BENCHMARK_DEFINE_F(HalfMap, Unmap)(benchmark::State& state) {
  Route route(session(), state.range(0), {.staged = 1});
  route.PrepareUpload(HostMemory::kPageable);
  OpenMap map(route, route.to_device);
  Counters copying;
  Workload workload = route.Timing([&] {
    map.Unmap();
    return route.payload.Touch(route.to_device.handle);
  });
  workload.reset = [&, renew = workload.reset] {
    renew();
    map.Map(CL_MAP_WRITE_INVALIDATE_REGION);
    copying = TimedMemcpy(map.data(), route.data, route.bytes);
  };
  workload.sample_counters = [&] { return copying; };
  Measure(state, RatedIfCopied(route, route.to_device, workload));
}
BENCHMARK_REGISTER_F(HalfMap, Unmap)
    ->Name("transfer/h2d/unmap_only")
    ->Apply(FewTransferSizes)
    ->UseManualTime();

BENCHMARK_DEFINE_F(HalfMap, Map)(benchmark::State& state) {
  Route route(session(), state.range(0), {.staged = 1});
  route.PrepareDownload(HostMemory::kPageable);
  route.payload.Fill(route.from_device);
  OpenMap map(route, route.from_device);
  Workload workload = route.Timing([&] {
    map.Map(CL_MAP_READ);
    return Events();
  });
  // sample_counters runs after the timed part and before the check, which reads this copy.
  workload.sample_counters = [&] {
    Counters copying = TimedMemcpy(route.to_host.data(), map.data(), route.bytes);
    Await(map.Unmap());
    return copying;
  };
  Measure(state, RatedIfCopied(route, route.from_device, workload));
}
BENCHMARK_REGISTER_F(HalfMap, Map)
    ->Name("transfer/d2h/map_only")
    ->Apply(FewTransferSizes)
    ->UseManualTime();

}  // namespace
}  // namespace clgauge
