// The launch parameters of peak and fma_sweep that the command line can fix.
#pragma once

#include <cstdint>
#include <optional>

namespace clgauge {

inline constexpr uint64_t kUsualChunkIters = 4096;
inline constexpr uint64_t kMostChunkIters = 1 << 20;  // Floats stay exact for this many.

// Whatever is unset is calibrated.
struct FixedLaunch {
  std::optional<uint64_t> work_items;
  std::optional<uint64_t> iters;
  std::optional<uint64_t> local_size;
  std::optional<uint64_t> chunk_iters;
};

const FixedLaunch& LaunchFromFlags();

}  // namespace clgauge
