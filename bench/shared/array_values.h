// The element types of kernels/global_write.cl, and the values that it writes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/opencl/programs.h"

namespace clgauge {

inline constexpr uint32_t kWindow = 64;  // Elements in a window, and work-items in a group.
// The stream kernel's values repeat after this many elements.
inline constexpr uint32_t kArrayPeriod = 1021;

struct Element {
  std::string scalar;
  unsigned scalar_bytes = 4;
  unsigned width = 1;

  uint64_t Bytes() const { return uint64_t{scalar_bytes} * width; }
};

// Returns the program that writes to a buffer. If the caller defines ARRAY_BYTES, the program
// writes to a program-scope array instead.
ProgramSpec ArrayProgram(const Element& element);

// Returns the bytes of the first `count` values that the kernels write.
std::vector<uint8_t> ArrayValues(const Element& element, uint32_t count, uint32_t seed);

}  // namespace clgauge
