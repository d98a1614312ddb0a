// The size of arrays that must be far larger than any cache.
#pragma once

#include <cstdint>

#include "support/measure/session.h"
#include "support/system/units.h"

namespace clgauge {

inline constexpr uint64_t kLargestShare = 256 * kKiB;        // Of an array, for one group.
inline constexpr uint64_t kLargestStreamedArray = 8 * kGiB;  // That --size may give.

// The bytes of each of `arrays`: a multiple of `stride` shares. Follows --size.
uint64_t ArrayBytes(Session& session, uint64_t arrays, uint64_t stride = 1,
                    uint64_t most = UINT64_MAX);

// Puts that size in the row's label, and warns if a cache may hold a good part of it.
void NoteArraySize(const Session& session, uint64_t bytes, Workload& workload);

}  // namespace clgauge
