// The functions that math measures: their domains, their references and the errors that they may
// have.
#pragma once

#include <array>
#include <cmath>
#include <string>
#include <string_view>

#include "bench/math/types.h"
#include "support/opencl/device.h"

namespace clgauge::math {

// The half-open range [low, high). `low` is a power of two.
struct Domain {
  double low = 1;
  double high = 2;
};

// The largest errors allowed, in ulp. 0.5 means correctly rounded.
struct Bounds {
  double of_float;
  double of_double;
  double of_half;
};

struct Function {
  std::string_view name;
  // The name after native_ or half_; empty if the function has no such forms.
  std::string_view fast_name;
  // Only x changes from call to call, so x is given the place of the costlier argument: the
  // divisor, or the base.
  std::string_view arguments = "x";
  Domain x;
  Domain y;
  bool is_short = false;  // About ten instructions on a GPU.
  Bounds full_profile;
  Bounds embedded_profile;
  long double (*reference)(long double x, long double y);

  bool TakesY() const { return arguments != "x"; }
};

// Over these domains every argument and result is a positive normal number even in half, and none
// is near a zero of its function. The bounds are those of "Relative Error as ULPs" in the OpenCL
// SPIR-V Environment Specification, which has all three types for both profiles.
inline constexpr Function kDivide{.name = "divide",
                                  .fast_name = "divide",
                                  .arguments = "y, x",
                                  .x = {0.0625, 16},
                                  .y = {0.0625, 16},
                                  .is_short = true,
                                  .full_profile = {2.5, 0.5, 1},
                                  .embedded_profile = {3, 3, 1},
                                  .reference = [](auto x, auto y) { return y / x; }};
inline constexpr Function kSqrt{.name = "sqrt",
                                .fast_name = "sqrt",
                                .x = {0.0625, 16},
                                .is_short = true,
                                .full_profile = {3, 0.5, 1.5},
                                .embedded_profile = {4, 4, 1.5},
                                .reference = [](auto x, auto) { return std::sqrt(x); }};
inline constexpr Function kRsqrt{.name = "rsqrt",
                                 .fast_name = "rsqrt",
                                 .x = {0.0625, 16},
                                 .is_short = true,
                                 .full_profile = {2, 2, 1},
                                 .embedded_profile = {4, 4, 1},
                                 .reference = [](auto x, auto) { return 1 / std::sqrt(x); }};
inline constexpr Function kSin{.name = "sin",
                               .fast_name = "sin",
                               .x = {0.25, 3},
                               .full_profile = {4, 4, 2},
                               .embedded_profile = {4, 4, 2},
                               .reference = [](auto x, auto) { return std::sin(x); }};
inline constexpr Function kExp{.name = "exp",
                               .fast_name = "exp",
                               .x = {0.0625, 8},
                               .is_short = true,
                               .full_profile = {3, 3, 2},
                               .embedded_profile = {4, 4, 3},
                               .reference = [](auto x, auto) { return std::exp(x); }};
inline constexpr Function kLog{.name = "log",
                               .fast_name = "log",
                               .x = {2, 512},
                               .full_profile = {3, 3, 2},
                               .embedded_profile = {4, 4, 3},
                               .reference = [](auto x, auto) { return std::log(x); }};
inline constexpr Function kPow{.name = "pow",
                               .fast_name = "powr",
                               .arguments = "x, y",
                               .x = {0.25, 8},
                               .y = {0.5, 4},
                               .full_profile = {16, 16, 4},
                               .embedded_profile = {16, 16, 5},
                               .reference = [](auto x, auto y) { return std::pow(x, y); }};
inline constexpr Function kTanh{.name = "tanh",
                                .x = {0.0625, 4},
                                .full_profile = {5, 5, 2},
                                .embedded_profile = {5, 5, 3},
                                .reference = [](auto x, auto) { return std::tanh(x); }};

inline constexpr std::array kFunctions = {&kDivide, &kSqrt, &kRsqrt, &kSin,
                                          &kExp,    &kLog,  &kPow,   &kTanh};

// For example sin, native_sin and half_sin. The last two forms exist only for float.
enum class Form { kStandard, kNative, kHalfPrecision };

// One case: a function, in one form, on one type.
struct Builtin {
  const Function& function;
  Form form;
  const Type& type;

  bool Exists() const { return form == Form::kStandard || !function.fast_name.empty(); }
  std::string Name() const;
  // The call in OpenCL C, as an expression in x and y.
  std::string Expression() const;
  // The largest error allowed, in ulp. OpenCL sets no bound for a native_ form, so its bound here
  // only catches nonsense.
  double Bound(const Device& device) const;
};

}  // namespace clgauge::math
