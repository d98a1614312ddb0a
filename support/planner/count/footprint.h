// The bytes that accesses reach, held as regular patterns so that no count of them is too large.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <vector>

namespace clgauge::drive::count {

// The launch is too irregular to count in this way, or in the time that there is.
struct Uncountable : std::exception {};

// `width` bytes from `start`, repeated along each axis.
struct Pattern {
  struct Axis {
    int64_t stride = 0;
    int64_t count = 0;
    auto operator<=>(const Axis&) const = default;  // NOLINT(modernize-use-nullptr): misfires
  };

  uint32_t parameter = 0;
  uint32_t site = 0;  // Lower ones come earlier in the kernel.
  bool writes = false;
  uint8_t rank = 0;
  std::array<Axis, 5> axes{};  // By stride. Those from `rank` on are zero.
  int64_t start = 0;
  int64_t width = 0;

  auto operator<=>(const Pattern&) const = default;  // NOLINT(modernize-use-nullptr): misfires
  void Repeat(int64_t stride, int64_t count);
};

using Footprint = std::vector<Pattern>;

// Sorts the patterns, and joins those of a site that touch.
void Tidy(Footprint& footprint);

// The distinct bytes that are written, plus those that are read and that no earlier site writes.
uint64_t LeastTraffic(Footprint footprint);

}  // namespace clgauge::drive::count
