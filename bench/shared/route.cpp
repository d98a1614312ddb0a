#include "bench/shared/route.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/measure/host_timed.h"
#include "support/opencl/host_visible.h"

namespace clgauge {
namespace {

// A larger transfer gets no warm-up, because the first sample's extra cost is small beside the
// transfer itself.
constexpr uint64_t kLargestWarmedTransfer = 256 * kMiB;
constexpr uint64_t kSmallestCachedBlock = kGiB;
// A pinned block is kept for reuse only if this many times its size fits in host memory.
// Otherwise the block might make the first case of another family skip for lack of memory.
constexpr uint64_t kRoomForCachedBlock = 4;

// Pinning takes up to half a second per GiB, so large pinned blocks are kept for later cases. A
// transfer in both directions needs two.
using PinnedBlocks = std::array<HostBuffer, 2>;

Payload AffordablePayload(Session& session, uint64_t bytes, const Footprint& footprint) {
  const uint64_t staged = session.device().shares_host_memory ? 0 : footprint.staged * bytes;
  const MemoryNeed need{.device = footprint.on_device * bytes,
                        .host = footprint.on_host * bytes + staged,
                        .largest_buffer = bytes};
  auto& cached = session.reuse_cache().Of<PinnedBlocks>();
  if (!session.memory().Fits(need)) cached = {};
  session.memory().Require(need);
  if (footprint.on_host > 0) RequireTimeToUpload(session, bytes);
  return {session, bytes};
}

HostBuffer PinnedOrCached(Session& session, uint64_t bytes) {
  if (bytes < kSmallestCachedBlock) return AllocatePinned(session, bytes);
  auto& blocks = session.reuse_cache().Of<PinnedBlocks>();
  const bool is_first_in_use = blocks[0].pages.use_count() > 1;
  HostBuffer& cached = blocks[is_first_in_use ? 1 : 0];
  if (cached.bytes >= bytes) return {cached.pages, bytes, cached.lease};

  const bool is_outgrown = cached.bytes > 0;
  cached = {};  // Free the old block first, so that its memory counts as available.
  const auto may_keep = [&](uint64_t size) {
    return session.memory().Fits({.host = kRoomForCachedBlock * size, .largest_buffer = size});
  };
  if (!may_keep(bytes)) return AllocatePinned(session, bytes);
  // Sizes run in rising order. When a block has proved too small, pin one for the largest size.
  const uint64_t largest =
      std::ranges::max(session.settings().Sizes({kLargestUsualTransfer})) + Payload::kLargestShift;
  cached =
      AllocatePinned(session, is_outgrown && may_keep(largest) ? std::max(bytes, largest) : bytes);
  return {cached.pages, bytes, cached.lease};
}

}  // namespace

Route::Route(Session& owner, uint64_t size, const Footprint& footprint)
    : session(owner),
      bytes(size),
      payload(AffordablePayload(session, bytes, footprint)),
      to_device(Allocate(session, bytes)),
      queue(session.queue()) {
  payload.Pace(to_device);
}

void Route::AddHostSource(HostMemory memory) {
  const uint64_t roomy = bytes + Payload::kLargestShift;
  from_host = memory == HostMemory::kPinned
                  ? PinnedOrCached(session, std::min(roomy, session.device().max_allocation))
                  : AllocateHost(session, roomy);
  payload.FillSource(from_host);
}

void Route::AddHostDestination(HostMemory memory) {
  to_host =
      memory == HostMemory::kPinned ? PinnedOrCached(session, bytes) : AllocateHost(session, bytes);
  // Write to the destination now, so that all its pages are allocated. This data differs from the
  // first sample's.
  payload.FillSource(to_host);
}

void Route::PrepareUpload(HostMemory source) {
  payload.Fill(to_device);
  AddHostSource(source);
}

void Route::PrepareDownload(HostMemory destination) {
  from_device = std::exchange(to_device, {});
  AddHostDestination(destination);
}

Events Route::Write() {
  Events events(1);
  queue->enqueueWriteBuffer(to_device.handle, CL_TRUE, 0, bytes, data, nullptr, events.data());
  return events;
}

Events Route::CopyIntoMap() {
  WhileMapped(*queue, to_device.handle, bytes, CL_MAP_WRITE_INVALIDATE_REGION,
              [this](std::byte* mapped) { std::memcpy(mapped, data, bytes); });
  return payload.Touch(to_device.handle);
}

Events Route::StartWrite() {
  Events events(1);
  queue->enqueueWriteBuffer(to_device.handle, CL_FALSE, 0, bytes, data, nullptr, events.data());
  queue->flush();
  return events;
}

Events Route::StartRead() {
  Events events(1);
  queue->enqueueReadBuffer(from_device.handle, CL_FALSE, 0, bytes, to_host.data(), nullptr,
                           events.data());
  queue->flush();
  return events;
}

Workload Route::Timing(std::function<Events()> move) {
  const auto renew_sources = [this] {
    payload.Next();
    if (from_host.bytes > 0) data = payload.Within(from_host);
    if (from_device.bytes > 0) payload.Fill(from_device);
  };
  const auto check_destinations = [this](Check /*always in full*/) {
    if (to_host.bytes > 0) payload.Expect(to_host);
    if (to_device.bytes == 0) return;
    if (!matched_in_sample) Await(payload.Match(to_device.handle));
    payload.ExpectMatched();
  };
  return {.work = {.unit = Unit::kByte, .per_sample = bytes},
          .reset = renew_sources,
          .launch = std::move(move),
          .check = check_destinations,
          .clock = Clock::kHost,
          .needs_warm_up = bytes <= kLargestWarmedTransfer};
}

Workload Warmed(Workload workload) {
  workload.needs_warm_up = true;
  return workload;
}

}  // namespace clgauge
