// The element types of kernels/global_write.cl, and the values that it writes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/opencl/programs.h"

namespace clgauge {

inline constexpr uint32_t kWindow = 64;         // Elements, and work-items in a group.
inline constexpr uint32_t kArrayPeriod = 1021;  // Elements after which a stream repeats.

struct Element {
  std::string scalar;
  unsigned scalar_bytes = 4;
  unsigned width = 1;

  uint64_t Bytes() const { return uint64_t{scalar_bytes} * width; }
};

// The program that writes to a buffer. Defining ARRAY_BYTES turns it to a program-scope array.
ProgramSpec ArrayProgram(const Element& element);

// The bytes of the first `count` values.
std::vector<uint8_t> ArrayValues(const Element& element, uint32_t count, uint32_t seed);

}  // namespace clgauge
