// OpenCL C's vector widths, and their spelling in case names.
#pragma once

#include <array>
#include <string>

namespace clgauge {

inline constexpr std::array<unsigned, 5> kWidths = {1, 2, 4, 8, 16};

// Expands DEFINE(..., width) for each of those widths, for benchmarks that have a width in their
// name.
#define FOR_EACH_WIDTH(DEFINE, ...) \
  DEFINE(__VA_ARGS__, 1);           \
  DEFINE(__VA_ARGS__, 2);           \
  DEFINE(__VA_ARGS__, 4);           \
  DEFINE(__VA_ARGS__, 8);           \
  DEFINE(__VA_ARGS__, 16)

// "float" or "float4".
inline std::string VectorName(const std::string& scalar, unsigned width) {
  return width == 1 ? scalar : scalar + std::to_string(width);
}

}  // namespace clgauge
