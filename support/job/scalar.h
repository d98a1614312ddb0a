// OpenCL C's scalar types, and their values on the host.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace clgauge::drive {

enum class Scalar : uint8_t {
  kBool,
  kChar,
  kUchar,
  kShort,
  kUshort,
  kInt,
  kUint,
  kLong,
  kUlong,
  kHalf,
  kFloat,
  kDouble
};

// A value of any scalar type. An integer is extended to 64 bits, and a floating-point value (a
// "real") is held as the bits of a double.
using Word = uint64_t;

constexpr size_t SizeOf(Scalar type) {
  constexpr uint8_t kSizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
  return kSizes[static_cast<size_t>(type)];
}
constexpr bool IsReal(Scalar type) { return type >= Scalar::kHalf; }
constexpr bool IsSigned(Scalar type) { return !IsReal(type) && static_cast<int>(type) % 2 == 1; }
std::string_view NameOf(Scalar type);

inline double AsReal(Word word) { return std::bit_cast<double>(word); }
inline int64_t AsSigned(Word word) { return static_cast<int64_t>(word); }

inline Word FromReal(Scalar type, double value) {
  return std::bit_cast<Word>(type == Scalar::kDouble ? value : double{static_cast<float>(value)});
}

inline Word FromInteger(Scalar type, uint64_t value) {
  const size_t unused = 64 - 8 * SizeOf(type);
  return IsSigned(type) ? static_cast<Word>(AsSigned(value << unused) >> unused)
                        : value << unused >> unused;
}

// Converts as a cast does in OpenCL C. Reals beyond the 64-bit range saturate, and NaN becomes 0.
Word ConvertWord(Word word, Scalar from, Scalar to);
Word FromNumber(Scalar type, long double number);

// Convert a Word to and from the bit pattern that device memory holds.
uint64_t ToBits(Scalar type, Word word);
Word FromBits(Scalar type, uint64_t bits);

struct NumericType {
  Scalar scalar = Scalar::kInt;
  int lanes = 1;

  size_t Size() const { return SizeOf(scalar) * (lanes == 3 ? 4 : lanes); }
  bool operator==(const NumericType&) const = default;
};

// Reads a built-in name such as "float4", "uint" or "unsigned char".
std::optional<NumericType> ParseNumericType(std::string_view name);

}  // namespace clgauge::drive
