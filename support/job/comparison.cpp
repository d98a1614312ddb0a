#include "support/job/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>
#include <vector>

#include "support/measure/statistics.h"

namespace clgauge::drive {
namespace {

constexpr size_t kMagnitudesSampled = 4096;
constexpr double kCoarseFactor = 100;
constexpr double kCoarsestRelative = 0.1;
constexpr uint64_t kValuesForEachOutlier = 1000;

Word WordIn(const Bytes& bytes, size_t offset, Scalar scalar) {
  // A fast path for the usual type, since a buffer may hold a billion values.
  if (scalar == Scalar::kFloat) {
    float value = 0;
    std::memcpy(&value, &bytes[offset], sizeof value);
    return FromReal(scalar, value);
  }
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[offset], SizeOf(scalar));
  return FromBits(scalar, bits);
}

// Calls `visit(offset, field)` for each value in the first `size` bytes, while it returns true.
template <typename Visit>
void ForEachValue(const ElementType& element, size_t size, const Visit& visit) {
  for (size_t start = 0; start < size; start += element.size) {
    for (const Field& field : element.fields) {
      const size_t offset = start + field.offset;
      if (offset + SizeOf(field.scalar) > size || !visit(offset, field)) return;
    }
  }
}

bool SameBits(const Bytes& a, const Bytes& b, size_t offset, Scalar scalar) {
  // A constant size lets the compiler inline memcmp.
  if (SizeOf(scalar) == 4) return std::memcmp(&a[offset], &b[offset], 4) == 0;
  return std::memcmp(&a[offset], &b[offset], SizeOf(scalar)) == 0;
}

// How many values were written, and their median magnitude. The default tolerances depend on both.
struct WrittenScale {
  uint64_t written = 0;
  double typical_magnitude = 0;
};

WrittenScale ScaleOf(const ElementType& element, const Bytes& before, const Bytes& expected) {
  WrittenScale scale;
  std::vector<double> magnitudes;
  uint64_t stride = 1;
  uint64_t next_sampled = 0;
  ForEachValue(element, expected.size(), [&](size_t offset, const Field& field) {
    if (SameBits(before, expected, offset, field.scalar)) return true;
    if (scale.written++ != next_sampled) return true;
    next_sampled += stride;
    if (!IsReal(field.scalar)) return true;
    const double magnitude = std::abs(AsReal(WordIn(expected, offset, field.scalar)));
    if (std::isnormal(magnitude)) magnitudes.push_back(magnitude);
    // Drop every other sample and widen the stride, so that the samples span the whole buffer.
    if (magnitudes.size() == 2 * kMagnitudesSampled) {
      for (size_t i = 0; i < kMagnitudesSampled; ++i) magnitudes[i] = magnitudes[2 * i];
      magnitudes.resize(kMagnitudesSampled);
      stride = 2 * stride + 1;
    }
    return true;
  });
  if (!magnitudes.empty()) scale.typical_magnitude = Median(magnitudes);
  return scale;
}

// A sum's rounding error grows with the square root of its number of terms.
double DefaultRelative(Scalar scalar, double root_of_terms) {
  if (scalar == Scalar::kHalf) return 1e-2;
  const bool is_float = scalar == Scalar::kFloat;
  return std::max(is_float ? 1e-4 : 1e-11, (is_float ? 0x1p-22 : 0x1p-51) * root_of_terms);
}

// Returns the relative and the absolute tolerance. `usual` is the default relative tolerance.
std::pair<double, double> LimitsFor(const Tolerance& given, double usual, double magnitude) {
  if (!given.is_coarse) {
    const double relative = given.relative.value_or(usual);
    return {relative, given.absolute.value_or(relative * magnitude)};
  }
  const double relative =
      std::max(given.relative.value_or(0), std::min(kCoarseFactor * usual, kCoarsestRelative));
  return {relative, std::max(given.absolute.value_or(0), relative * magnitude)};
}

std::string FormatValue(Word word, Scalar scalar) {
  if (scalar == Scalar::kDouble) return fmt::to_string(AsReal(word));
  if (IsReal(scalar)) return fmt::to_string(static_cast<float>(AsReal(word)));
  return IsSigned(scalar) ? fmt::to_string(AsSigned(word)) : fmt::to_string(word);
}

std::string FormatPlace(const Parameter& parameter, size_t offset, const Field& field) {
  const ElementType& element = parameter.element;
  std::string place = fmt::format("{}[{}]", parameter.name, offset / element.size);
  if (element.is_struct) return field.name.empty() ? place : place + "." + field.name;
  if (element.fields.size() == 1) return place;
  return fmt::format("{}.s{:x}", place, field.offset / SizeOf(field.scalar));
}

}  // namespace

std::string DescribeMismatch(const Parameter& parameter, const Bytes& before, const Bytes& output,
                             const Bytes& expected, uint64_t largest_input,
                             const Tolerance& given) {
  if (output.size() < expected.size()) {
    return fmt::format("{} has {} bytes, but {} are expected", parameter.name, output.size(),
                       expected.size());
  }
  if (std::equal(expected.begin(), expected.end(), output.begin())) return "";
  const WrittenScale scale = ScaleOf(parameter.element, before, expected);
  const double terms = static_cast<double>(largest_input) /
                       static_cast<double>(std::max<uint64_t>(scale.written, 1));
  const double root_of_terms = std::sqrt(terms);
  uint64_t values = 0;
  uint64_t wrong = 0;
  uint64_t outliers = given.is_coarse ? scale.written / kValuesForEachOutlier : 0;
  std::string first;
  std::string limits;
  ForEachValue(parameter.element, expected.size(), [&](size_t offset, const Field& field) {
    ++values;
    const Scalar scalar = field.scalar;
    if (SameBits(output, expected, offset, scalar)) return true;
    const Word got = WordIn(output, offset, scalar);
    const Word wanted = WordIn(expected, offset, scalar);
    if (IsReal(scalar)) {
      const auto [relative, absolute] =
          LimitsFor(given, DefaultRelative(scalar, root_of_terms), scale.typical_magnitude);
      const double x = AsReal(got);
      const double y = AsReal(wanted);
      if (given.is_coarse ? !std::isfinite(y) : std::isnan(x) && std::isnan(y)) return true;
      if (std::isfinite(y) && std::abs(x - y) <= absolute + relative * std::abs(y)) return true;
      if (wrong == 0) limits = fmt::format(" (--rtol={:.2g} --atol={:.2g})", relative, absolute);
    } else {
      outliers = 0;
    }
    if (wrong++ > 0) return true;
    first = fmt::format("{} is {}{}, but {} is expected", FormatPlace(parameter, offset, field),
                        FormatValue(got, scalar),
                        SameBits(output, before, offset, scalar) ? " as before the launch" : "",
                        FormatValue(wanted, scalar));
    return true;
  });
  return wrong <= outliers
             ? ""
             : fmt::format("{}; {} of {} values differ{}", first, wrong, values, limits);
}

Writes WritesIn(const ElementType& element, const Bytes& before, const Bytes& after) {
  Writes writes;
  if (before == after) return writes;
  ForEachValue(element, after.size(), [&](size_t offset, const Field& field) {
    if (offset < before.size() && SameBits(before, after, offset, field.scalar)) return true;
    writes.any = true;
    writes.any_number =
        !IsReal(field.scalar) || std::isfinite(AsReal(WordIn(after, offset, field.scalar)));
    return !writes.any_number;
  });
  return writes;
}

}  // namespace clgauge::drive
