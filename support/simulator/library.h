// The built-in functions that work lane by lane, such as sqrt or clz, computed on the host.
#pragma once

#include <optional>
#include <string_view>

#include "support/job/scalar.h"

namespace clgauge::drive::sim {

// The second operand of "round_to_float" and "round_to_half".
enum class Rounding { kNearest, kTowardZero, kUp, kDown };

// Returns the function's number, if there is one of that name for `type`. A floating-point function
// takes any integer operand, such as ldexp's exponent, as a floating-point value.
std::optional<int> FindFunction(std::string_view name, Scalar type);
std::string_view FunctionName(int number, Scalar type);
Word CallFunction(int number, Scalar type, Word a, Word b, Word c);

}  // namespace clgauge::drive::sim
