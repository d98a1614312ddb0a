#include "bench/shared/large_arrays.h"

#include <algorithm>

namespace clgauge {
namespace {

constexpr uint64_t kSmallestArray = 256 * kMiB;

}  // namespace

// The cache size that drivers report cannot be trusted, so arrays are as large as is convenient.
uint64_t ArrayBytes(Session& session, uint64_t arrays, uint64_t stride, uint64_t most) {
  if (session.settings().size) return RoundUp(*session.settings().size, kLargestShare * stride);
  const Device& device = session.device();
  uint64_t bytes = device.IsCpu() ? 512 * kMiB : 2 * kGiB;
  while (bytes > kSmallestArray && (bytes > std::min(most, device.global_memory / 8) ||
                                    !session.memory().Fits({.device = arrays * bytes + 16 * kMiB,
                                                            .largest_buffer = bytes}))) {
    bytes /= 2;
  }
  // Go below kSmallestArray only if the device's own limits require it. The specification
  // guarantees only a 128 MiB buffer, and far less on an embedded device.
  while (bytes > kLargestShare * stride && (bytes > std::min(most, device.max_allocation) ||
                                            arrays * bytes > device.global_memory / 4 * 3)) {
    bytes /= 2;
  }
  session.memory().Require({.device = arrays * bytes, .largest_buffer = bytes});
  return bytes;
}

void NoteArraySize(const Session& session, uint64_t bytes, Workload& workload) {
  workload.notes.push_back("over " + FormatBytes(bytes));
  if (bytes < kSmallestArray && !session.settings().size) workload.facts.warnings[Warning::kCached];
}

}  // namespace clgauge
