#include "support/workbench/worker/guarded_buffer.h"

#include <algorithm>

#include "support/system/units.h"

namespace clgauge::drive {
namespace {

constexpr uint64_t kZoneBytes = 128 * kKiB;

// Returns the known bytes for a zone. Each zone has its own `seed`, so that a kernel that copies
// one zone over another is caught.
Bytes Canary(size_t size, uint64_t seed) {
  Bytes bytes(size);
  for (size_t i = 0; i < size; ++i) bytes[i] = static_cast<uint8_t>(Scramble(seed << 32 | i) | 1);
  return bytes;
}

}  // namespace

GuardedBuffer::GuardedBuffer(const Context& context, uint64_t size, Guard guard, size_t position)
    : context_(context), size_(size) {
  const Device& device = context.device();
  if (guard == Guard::kPages || (guard == Guard::kByDevice && device.IsCpu())) {
    // A driver uses host memory in place only if it is aligned, so there may be padding between the
    // buffer's end and the guard page.
    const uint64_t alignment =
        std::max(128U, device.Query<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN).value_or(0) / 8);
    const uint64_t padded = RoundUp(size, alignment);
    const int status =
        kFirstGuardStatus + static_cast<int>(std::min<size_t>(position, kGuardStatusCount - 1));
    pages_ = std::make_unique<GuardedPages>(padded, status);
    const std::span<uint8_t> pages = pages_->pages();
    before_ = Canary(pages.size() - padded, 2 * position);
    after_ = Canary(padded - size, 2 * position + 1);
    std::copy(before_.begin(), before_.end(), pages.begin());
    std::copy_backward(after_.begin(), after_.end(), pages.end());
    buffer_ = cl::Buffer(context.handle(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size,
                         &pages[before_.size()]);
    return;
  }
  before_ = Canary(kZoneBytes, 2 * position);
  after_ = Canary(kZoneBytes, 2 * position + 1);
  whole_ = cl::Buffer(context.handle(), CL_MEM_READ_WRITE, size + 2 * kZoneBytes);
  context.queue().enqueueWriteBuffer(whole_, CL_TRUE, 0, kZoneBytes, before_.data());
  context.queue().enqueueWriteBuffer(whole_, CL_TRUE, kZoneBytes + size, kZoneBytes, after_.data());
  const cl_buffer_region middle = {kZoneBytes, size};
  buffer_ = whole_.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &middle);
}

bool GuardedBuffer::IsIntact() const {
  if (pages_) {
    const std::span<uint8_t> pages = pages_->pages();
    return std::equal(before_.begin(), before_.end(), pages.begin()) &&
           std::equal(after_.rbegin(), after_.rend(), pages.rbegin());
  }
  Bytes zone(kZoneBytes);
  context_.queue().enqueueReadBuffer(whole_, CL_TRUE, 0, kZoneBytes, zone.data());
  if (zone != before_) return false;
  context_.queue().enqueueReadBuffer(whole_, CL_TRUE, kZoneBytes + size_, kZoneBytes, zone.data());
  return zone == after_;
}

}  // namespace clgauge::drive
