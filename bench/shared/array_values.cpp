#include "bench/shared/array_values.h"

#include <algorithm>
#include <bit>

#include "kernels/global_write.cl.h"
#include "support/opencl/features.h"

namespace clgauge {
namespace {

constexpr uint32_t kArrayMix = 0x9E3779B1;

// How far a 32-bit hash is shifted right to give a value. The result leaves room for a sign bit and
// for adding the lane's number, and is within a float's precision.
unsigned ValueShift(const Element& element) {
  return 32 - std::min(23U, 8 * element.scalar_bytes - 2);
}

uint64_t BitsOf(const Element& element, uint32_t number) {
  if (element.scalar == "float") return std::bit_cast<uint32_t>(static_cast<float>(number));
  if (element.scalar == "double") return std::bit_cast<uint64_t>(static_cast<double>(number));
  return number;
}

}  // namespace

ProgramSpec ArrayProgram(const Element& element) {
  return {.file = kernels::global_write,
          .defines = {{"T", element.scalar},
                      {"WIDTH", element.width},
                      {"WINDOW", kWindow},
                      {"PERIOD", kArrayPeriod},
                      {"MIX", fmt::format("{}u", kArrayMix)},
                      {"SHIFT", ValueShift(element)}},
          .preamble = TypePragma(element.scalar)};
}

std::vector<uint8_t> ArrayValues(const Element& element, uint32_t count, uint32_t seed) {
  static_assert(std::endian::native == std::endian::little);
  std::vector<uint8_t> bytes;
  for (uint32_t index = 0; index < count; ++index) {
    const uint32_t base = (index * kArrayMix + seed) >> ValueShift(element);
    for (unsigned lane = 1; lane <= element.width; ++lane) {
      const uint64_t bits = BitsOf(element, base + lane);
      for (unsigned byte = 0; byte < element.scalar_bytes; ++byte)
        bytes.push_back(bits >> 8 * byte);
    }
  }
  return bytes;
}

}  // namespace clgauge
