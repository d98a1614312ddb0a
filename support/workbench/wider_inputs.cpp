#include "support/workbench/wider_inputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <optional>

namespace clgauge::drive {
namespace {

// 8 is beyond the bounds that kernels usually clamp to, but does not overflow exp or a half.
constexpr Number kWidestReal = 8;
constexpr Number kWidestInteger = 1000;

// The fill that the planner chose for an input buffer. Unset if the user gave the fill, or if the
// parameter is not an input.
std::optional<Fill> ChosenFill(const ParameterShape& shape, const LaunchSpec& given,
                               const Reply& plan) {
  if ((shape.use && !shape.use->is_read) || given.Spec(shape.name).fill) return std::nullopt;
  return plan.launch.Spec(shape.name).fill;
}

// Whether the planner's fill is only a default, and so may be replaced. Any integer fill other than
// the default 2..15 was chosen for a reason, such as to include a value that the kernel tests for.
bool IsArbitrary(const ParameterShape& shape, const LaunchSpec& given, const Reply& plan) {
  const std::optional<Fill> fill = ChosenFill(shape, given, plan);
  if (!fill || !shape.scalar || !shape.use || shape.use->divides) return false;
  return IsReal(*shape.scalar) ? fill->kind == Fill::kRange
                               : shape.scalar != Scalar::kBool && fill == SmallIntegers();
}

}  // namespace

std::vector<ArgSpec> WholeByteFills(const LaunchSpec& given, const Reply& plan) {
  std::vector<ArgSpec> fills;
  for (const ParameterShape& shape : plan.parameters) {
    if (!IsArbitrary(shape, given, plan) || SizeOf(shape.scalar.value()) != 1) continue;
    // Signed bytes that decide an address or a loop are probably text, so keep them non-negative.
    const bool is_signed = shape.scalar == Scalar::kChar;
    const Number least = is_signed && !shape.use.value().affects_address_or_loop ? INT8_MIN : 0;
    const Number most = is_signed ? INT8_MAX : UINT8_MAX;
    fills.push_back({.name = shape.name, .fill = Fill{Fill::kRange, least, most}});
  }
  return fills;
}

std::vector<ArgSpec> WiderFills(const LaunchSpec& given, const Reply& plan) {
  std::vector<ArgSpec> fills;
  for (const ParameterShape& shape : plan.parameters) {
    if (!IsArbitrary(shape, given, plan) || shape.use.value().affects_address_or_loop) continue;
    const Scalar scalar = shape.scalar.value();
    if (SizeOf(scalar) == 1) continue;
    const Number most = IsReal(scalar) ? kWidestReal : kWidestInteger;
    const Number least = IsReal(scalar) || IsSigned(scalar) ? -most : 0;
    fills.push_back({.name = shape.name, .fill = Fill{Fill::kRange, least, most}});
  }
  return fills;
}

std::string DescribeInputs(const LaunchSpec& given, const Reply& plan,
                           const std::vector<ArgSpec>& wider) {
  std::map<std::string, std::vector<std::string>> names_by_fills;
  for (const ParameterShape& shape : plan.parameters) {
    const std::optional<Fill> fill = ChosenFill(shape, given, plan);
    if (!fill) continue;
    const std::optional<Fill> second = LaunchSpec{.args = wider}.Spec(shape.name).fill;
    names_by_fills[FormatFill(*fill) + (second ? " and " + FormatFill(*second) : "")].push_back(
        shape.name);
  }
  std::string text;
  for (const auto& [fills, names] : names_by_fills) {
    text += fmt::format("{} {} in {}", text.empty() ? "checked on" : ",", fmt::join(names, ", "),
                        fills);
  }
  return text;
}

}  // namespace clgauge::drive
