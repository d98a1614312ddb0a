#include "support/job/scalar.h"

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl_half.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>

namespace clgauge::drive {
namespace {

constexpr std::array<std::string_view, 12> kScalarNames = {"bool",   "char", "uchar", "short",
                                                           "ushort", "int",  "uint",  "long",
                                                           "ulong",  "half", "float", "double"};

uint64_t Truncate(long double number) {
  if (std::isnan(number)) return 0;
  if (number >= 0x1p64L) return std::numeric_limits<uint64_t>::max();
  if (number >= 0) return static_cast<uint64_t>(number);
  return static_cast<uint64_t>(static_cast<int64_t>(std::max(number, -0x1p63L)));
}

}  // namespace

std::string_view NameOf(Scalar type) { return kScalarNames[static_cast<size_t>(type)]; }

Word FromNumber(Scalar type, long double number) {
  if (IsReal(type)) return FromReal(type, static_cast<double>(number));
  return type == Scalar::kBool ? Word{number != 0} : FromInteger(type, Truncate(number));
}

Word ConvertWord(Word word, Scalar from, Scalar to) {
  if (IsReal(from)) return IsReal(to) ? FromReal(to, AsReal(word)) : FromNumber(to, AsReal(word));
  if (!IsReal(to)) return to == Scalar::kBool ? Word{word != 0} : FromInteger(to, word);
  return FromReal(to,
                  IsSigned(from) ? static_cast<double>(AsSigned(word)) : static_cast<double>(word));
}

uint64_t ToBits(Scalar type, Word word) {
  if (type == Scalar::kHalf) return cl_half_from_double(AsReal(word), CL_HALF_RTE);
  if (type == Scalar::kFloat) return std::bit_cast<uint32_t>(static_cast<float>(AsReal(word)));
  const size_t unused = 64 - 8 * SizeOf(type);
  return word << unused >> unused;
}

Word FromBits(Scalar type, uint64_t bits) {
  if (type == Scalar::kHalf) return FromReal(type, cl_half_to_float(static_cast<cl_half>(bits)));
  if (type != Scalar::kFloat) return FromInteger(type, bits);
  return FromReal(type, std::bit_cast<float>(static_cast<uint32_t>(bits)));
}

std::optional<NumericType> ParseNumericType(std::string_view name) {
  constexpr std::string_view kUnsigned = "unsigned ";
  if (name.starts_with(kUnsigned)) {
    return ParseNumericType("u" + std::string(name.substr(kUnsigned.size())));
  }
  const size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  const auto* found = std::find(kScalarNames.begin(), kScalarNames.end(), name.substr(0, digits));
  if (found == kScalarNames.end()) return std::nullopt;
  const auto scalar = static_cast<Scalar>(found - kScalarNames.begin());
  if (digits == name.size()) return NumericType{scalar, 1};
  for (const int lanes : {2, 3, 4, 8, 16}) {
    if (scalar != Scalar::kBool && name.substr(digits) == std::to_string(lanes)) {
      return NumericType{scalar, lanes};
    }
  }
  return std::nullopt;
}

}  // namespace clgauge::drive
