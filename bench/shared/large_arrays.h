// The size of arrays that must be far larger than any cache.
#pragma once

#include <cstdint>

#include "support/measure/session.h"
#include "support/system/units.h"

namespace clgauge {

// The most bytes of an array that one work-group handles.
inline constexpr uint64_t kLargestShare = 256 * kKiB;
inline constexpr uint64_t kLargestStreamedArray = 8 * kGiB;  // The largest --size allowed.

// Chooses the size in bytes of each of a case's `arrays` arrays: a multiple of `stride` *
// kLargestShare. If --size is given, it is rounded up to such a multiple. Otherwise the size is
// reduced to fit the memory and `most`.
uint64_t ArrayBytes(Session& session, uint64_t arrays, uint64_t stride = 1,
                    uint64_t most = UINT64_MAX);

// Puts the array size in the row's label, and warns if a cache may hold much of the array.
void NoteArraySize(const Session& session, uint64_t bytes, Workload& workload);

}  // namespace clgauge
