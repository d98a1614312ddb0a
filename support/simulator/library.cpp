#include "support/simulator/library.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <numbers>

namespace clgauge::drive::sim {
namespace {

constexpr double kPi = std::numbers::pi;

double Root(double x, double n) {
  const bool odd = std::fmod(n, 2) != 0;
  return odd ? std::copysign(std::pow(std::fabs(x), 1 / n), x) : x < 0 ? NAN : std::pow(x, 1 / n);
}

double Smooth(double t) { return t * t * (3 - 2 * t); }

int ExponentOf(double x) { return x == 0 || !std::isfinite(x) ? 0 : std::ilogb(x) + 1; }

double RoundTo(double x, double mode, int fraction_bits, int least_exponent) {
  if (x == 0 || !std::isfinite(x)) return x;
  const double step = std::ldexp(1, std::max(std::ilogb(x), least_exponent) - fraction_bits);
  const double largest = std::ldexp(2 - std::ldexp(1, -fraction_bits), 1 - least_exponent);
  double rounded = 0;
  switch (static_cast<Rounding>(static_cast<int>(mode))) {
    case Rounding::kTowardZero:
      return std::clamp(std::trunc(x / step) * step, -largest, largest);
    case Rounding::kUp:
      rounded = std::max(std::ceil(x / step) * step, -largest);
      break;
    case Rounding::kDown:
      rounded = std::min(std::floor(x / step) * step, largest);
      break;
    default:
      rounded = std::rint(x / step) * step;
  }
  return std::fabs(rounded) > largest ? std::copysign(HUGE_VAL, x) : rounded;
}

struct RealFunction {
  std::string_view name;
  double (*call)(double, double, double);
};

// clang-format off
#define CLGAUGE_REAL(name, value) \
  {#name, [](double x, [[maybe_unused]] double y, [[maybe_unused]] double z) -> double { \
     return value; }}
#define CLGAUGE_STD1(name) CLGAUGE_REAL(name, std::name(x))
#define CLGAUGE_STD2(name) CLGAUGE_REAL(name, std::name(x, y))
// clang-format on
constexpr RealFunction kRealFunctions[] = {
    CLGAUGE_STD1(acos),
    CLGAUGE_STD1(acosh),
    CLGAUGE_STD1(asin),
    CLGAUGE_STD1(asinh),
    CLGAUGE_STD1(atan),
    CLGAUGE_STD1(atanh),
    CLGAUGE_STD1(cbrt),
    CLGAUGE_STD1(ceil),
    CLGAUGE_STD1(cos),
    CLGAUGE_STD1(cosh),
    CLGAUGE_STD1(erf),
    CLGAUGE_STD1(erfc),
    CLGAUGE_STD1(exp),
    CLGAUGE_STD1(exp2),
    CLGAUGE_STD1(expm1),
    CLGAUGE_STD1(fabs),
    CLGAUGE_STD1(floor),
    CLGAUGE_STD1(lgamma),
    CLGAUGE_STD1(log),
    CLGAUGE_STD1(log10),
    CLGAUGE_STD1(log1p),
    CLGAUGE_STD1(log2),
    CLGAUGE_STD1(logb),
    CLGAUGE_STD1(rint),
    CLGAUGE_STD1(round),
    CLGAUGE_STD1(sin),
    CLGAUGE_STD1(sinh),
    CLGAUGE_STD1(sqrt),
    CLGAUGE_STD1(tan),
    CLGAUGE_STD1(tanh),
    CLGAUGE_STD1(tgamma),
    CLGAUGE_STD1(trunc),
    CLGAUGE_STD2(atan2),
    CLGAUGE_STD2(copysign),
    CLGAUGE_STD2(fdim),
    CLGAUGE_STD2(fmax),
    CLGAUGE_STD2(fmin),
    CLGAUGE_STD2(fmod),
    CLGAUGE_STD2(hypot),
    CLGAUGE_STD2(pow),
    CLGAUGE_STD2(remainder),
    CLGAUGE_REAL(max, std::fmax(x, y)),
    CLGAUGE_REAL(min, std::fmin(x, y)),
    CLGAUGE_REAL(negate, -x),
    CLGAUGE_REAL(rsqrt, 1 / std::sqrt(x)),
    CLGAUGE_REAL(exp10, std::pow(10, x)),
    CLGAUGE_REAL(powr, x < 0 ? NAN : std::pow(x, y)),
    CLGAUGE_REAL(pown, std::pow(x, y)),
    CLGAUGE_REAL(rootn, Root(x, y)),
    CLGAUGE_REAL(ldexp, std::ldexp(x, static_cast<int>(std::clamp(y, -1e4, 1e4)))),
    CLGAUGE_REAL(sinpi, std::sin(kPi* std::fmod(x, 2))),
    CLGAUGE_REAL(cospi, std::cos(kPi* std::fmod(x, 2))),
    CLGAUGE_REAL(tanpi, std::tan(kPi* std::fmod(x, 2))),
    CLGAUGE_REAL(asinpi, std::asin(x) / kPi),
    CLGAUGE_REAL(acospi, std::acos(x) / kPi),
    CLGAUGE_REAL(atanpi, std::atan(x) / kPi),
    CLGAUGE_REAL(atan2pi, std::atan2(x, y) / kPi),
    CLGAUGE_REAL(degrees, x*(180 / kPi)),
    CLGAUGE_REAL(radians, x*(kPi / 180)),
    CLGAUGE_REAL(maxmag, std::fabs(x) == std::fabs(y)  ? std::fmax(x, y)
                         : std::fabs(x) > std::fabs(y) ? x
                                                       : y),
    CLGAUGE_REAL(minmag, std::fabs(x) == std::fabs(y)  ? std::fmin(x, y)
                         : std::fabs(x) < std::fabs(y) ? x
                                                       : y),
    CLGAUGE_REAL(step, y < x ? 0 : 1),
    CLGAUGE_REAL(smoothstep, Smooth(std::clamp((z - x) / (y - x), 0.0, 1.0))),
    CLGAUGE_REAL(sign, x > 0   ? 1
                       : x < 0 ? -1
                               : 0),
    CLGAUGE_STD2(nextafter),
    // Parts of built-ins, which the lowering puts together.
    CLGAUGE_REAL(nextafter_float, std::nextafter(static_cast<float>(x), static_cast<float>(y))),
    CLGAUGE_REAL(fract, std::isinf(x) ? 0 : std::min(x - std::floor(x), y)),
    CLGAUGE_REAL(modf, std::isinf(x) ? 0 : x - std::trunc(x)),
    CLGAUGE_REAL(frexp, std::ldexp(x, -ExponentOf(x))),
    CLGAUGE_REAL(frexp_exponent, ExponentOf(x)),
    CLGAUGE_REAL(ilogb, std::isnan(x) ? INT32_MAX
                        : x == 0      ? INT32_MIN
                                      : std::ilogb(x)),
    CLGAUGE_REAL(remquo_quotient, std::fmod(std::rint((x - std::remainder(x, y)) / y), 128)),
    CLGAUGE_REAL(lgamma_sign, x < 0 && std::fmod(std::floor(x), 2) != 0 ? -1 : 1),
    CLGAUGE_STD1(isnan),
    CLGAUGE_STD1(isinf),
    CLGAUGE_STD1(isfinite),
    CLGAUGE_REAL(isnormal, std::isfinite(x) && std::fabs(x) >= y),
    CLGAUGE_STD1(signbit),
    CLGAUGE_REAL(saturate, std::isnan(x) ? 0 : std::clamp(x, y, z)),
    CLGAUGE_REAL(round_to_float, RoundTo(x, y, 23, -126)),
    CLGAUGE_REAL(round_to_half, RoundTo(x, y, 10, -14)),
};
#undef CLGAUGE_STD2
#undef CLGAUGE_STD1
#undef CLGAUGE_REAL

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

Wide Widen(Scalar type, Word word) { return IsSigned(type) ? Wide{AsSigned(word)} : Wide{word}; }
int BitsOf(Scalar type) { return static_cast<int>(8 * SizeOf(type)); }

Word Saturate(Scalar type, Wide value) {
  const Wide top = Wide{1} << (BitsOf(type) - (IsSigned(type) ? 1 : 0));
  return static_cast<Word>(std::clamp(value, IsSigned(type) ? -top : 0, top - 1));
}

UnsignedWide WideProduct(Scalar type, Word a, Word b) {
  return static_cast<UnsignedWide>(Widen(type, a)) * Widen(type, b);
}

Word MultiplyAddSaturated(Scalar type, Word a, Word b, Word c) {
  const UnsignedWide sum = WideProduct(type, a, b) + Widen(type, c);
  return Saturate(
      type, static_cast<Wide>(IsSigned(type) ? sum : std::min(sum, UnsignedWide{UINT64_MAX})));
}

UnsignedWide Joined(Scalar type, Word high, Word low) {
  return UnsignedWide{ToBits(type, high)} << BitsOf(type) | ToBits(type, low);
}

Word Reversed(Scalar type, Word word, int unit) {
  Word reversed = 0;
  for (int at = 0; at < BitsOf(type); at += unit) {
    reversed = reversed << unit | (word >> at & ((1U << unit) - 1));
  }
  return reversed;
}

struct IntegerFunction {
  std::string_view name;
  Word (*call)(Scalar, Word, Word, Word);
};

// clang-format off
#define CLGAUGE_INTEGER(name, value) \
  {#name, [](Scalar t, Word a, [[maybe_unused]] Word b, [[maybe_unused]] Word c) -> Word { \
     return value; }}
// clang-format on
constexpr IntegerFunction kIntegerFunctions[] = {
    CLGAUGE_INTEGER(max, Widen(t, a) < Widen(t, b) ? b : a),
    CLGAUGE_INTEGER(min, Widen(t, a) < Widen(t, b) ? a : b),
    CLGAUGE_INTEGER(abs, Widen(t, a) < 0 ? 0 - a : a),
    CLGAUGE_INTEGER(abs_diff, Widen(t, a) < Widen(t, b) ? b - a : a - b),
    CLGAUGE_INTEGER(add_sat, Saturate(t, Widen(t, a) + Widen(t, b))),
    CLGAUGE_INTEGER(sub_sat, Saturate(t, Widen(t, a) - Widen(t, b))),
    CLGAUGE_INTEGER(mad_sat, MultiplyAddSaturated(t, a, b, c)),
    CLGAUGE_INTEGER(hadd, (Widen(t, a) + Widen(t, b)) >> 1),
    CLGAUGE_INTEGER(rhadd, (Widen(t, a) + Widen(t, b) + 1) >> 1),
    CLGAUGE_INTEGER(popcount, std::popcount(ToBits(t, a))),
    CLGAUGE_INTEGER(clz, BitsOf(t) - std::bit_width(ToBits(t, a))),
    CLGAUGE_INTEGER(ctz, std::min(BitsOf(t), std::countr_zero(a))),
    CLGAUGE_INTEGER(mul_hi, WideProduct(t, a, b) >> BitsOf(t)),
    CLGAUGE_INTEGER(mad_hi, (WideProduct(t, a, b) >> BitsOf(t)) + c),
    CLGAUGE_INTEGER(rotate, Joined(t, a, a) << (b & (BitsOf(t) - 1)) >> BitsOf(t)),
    CLGAUGE_INTEGER(fshl, Joined(t, a, b) << (c & (BitsOf(t) - 1)) >> BitsOf(t)),
    CLGAUGE_INTEGER(fshr, Joined(t, a, b) >> (c & (BitsOf(t) - 1))),
    CLGAUGE_INTEGER(bswap, Reversed(t, a, 8)),
    CLGAUGE_INTEGER(bit_reverse, Reversed(t, a, 1)),
};
#undef CLGAUGE_INTEGER

template <typename Table>
std::optional<int> PositionIn(const Table& table, std::string_view name) {
  const auto* found = std::find_if(std::begin(table), std::end(table),
                                   [&](const auto& entry) { return entry.name == name; });
  if (found == std::end(table)) return std::nullopt;
  return static_cast<int>(found - std::begin(table));
}

}  // namespace

std::optional<int> FindFunction(std::string_view name, Scalar type) {
  return IsReal(type) ? PositionIn(kRealFunctions, name) : PositionIn(kIntegerFunctions, name);
}

std::string_view FunctionName(int number, Scalar type) {
  return IsReal(type) ? kRealFunctions[number].name : kIntegerFunctions[number].name;
}

Word CallFunction(int number, Scalar type, Word a, Word b, Word c) {
  if (!IsReal(type)) return FromInteger(type, kIntegerFunctions[number].call(type, a, b, c));
  return FromReal(type, kRealFunctions[number].call(AsReal(a), AsReal(b), AsReal(c)));
}

}  // namespace clgauge::drive::sim
