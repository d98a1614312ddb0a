// The floating-point types on the host, which holds their numbers as bit patterns.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "support/measure/output.h"
// Included after the C++ bindings, which choose the OpenCL version.
#include <CL/cl_half.h>

namespace clgauge::math {

struct Type {
  const char* name;
  const char* bits_name;  // The unsigned type of the same size.
  unsigned bits;
  int digits;  // Of the significand.
  // The number of calls whose results a work-item adds up. More calls would hide the work-item's
  // setup better, but there are two limits. The rounding allowance for all the calls must stay
  // below one whole result, and work-groups on double must stay short.
  uint32_t columns;

  // On the device, a bit pattern or a sum of them is stored in a "word": a ulong for double, and
  // otherwise a uint.
  size_t WordBytes() const { return bits == 64 ? 8 : 4; }
  uint64_t Wrapped(uint64_t word) const { return bits == 64 ? word : static_cast<uint32_t>(word); }
  uint64_t WordAt(std::span<const std::byte> words, size_t index) const {
    return bits == 64 ? ElementsOf<uint64_t>(words)[index] : ElementsOf<uint32_t>(words)[index];
  }
  bool IsPoison(uint64_t word) const { return word == Wrapped(kPoison * 0x1'0000'0001ULL); }

  uint64_t PatternOf(double value) const {
    if (bits == 16) return cl_half_from_double(value, CL_HALF_RTE);
    if (bits == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
    return std::bit_cast<uint64_t>(value);
  }
  double ValueOf(uint64_t pattern) const {
    if (bits == 16) return cl_half_to_float(static_cast<cl_half>(pattern));
    if (bits == 32) return std::bit_cast<float>(static_cast<uint32_t>(pattern));
    return std::bit_cast<double>(pattern);
  }
};

inline constexpr Type kFloat{"float", "uint", 32, 24, 4096};
inline constexpr Type kDouble{"double", "ulong", 64, 53, 1024};
inline constexpr Type kHalf{"half", "ushort", 16, 11, 512};

}  // namespace clgauge::math
