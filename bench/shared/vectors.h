// OpenCL C's vector widths, and their spelling in case names.
#pragma once

#include <array>
#include <string>

namespace clgauge {

inline constexpr std::array<unsigned, 5> kWidths = {1, 2, 4, 8, 16};

// "float" or "float4".
inline std::string VectorName(const std::string& scalar, unsigned width) {
  return width == 1 ? scalar : scalar + std::to_string(width);
}

}  // namespace clgauge
