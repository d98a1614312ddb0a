// Compares an output buffer with the expected one, allowing for floating-point rounding.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "support/job/argument.h"

namespace clgauge::drive {

// A floating-point value is right if its error is at most absolute + relative * |expected|. A limit
// that is unset gets a default.
struct Tolerance {
  std::optional<double> relative;
  std::optional<double> absolute;
  // Set for the wider inputs, on which sums cancel and functions leave their domains. The limits
  // are then looser, one floating-point value in 1,000 may be wrong, and any value passes where the
  // expected one is not finite.
  bool is_coarse = false;
};

// Returns "" if the output matches, and otherwise the first bad index, both values, and how many
// values differ. `before` is the buffer's contents before the launch. `largest_input` is the number
// of values in the launch's largest buffer, from which the length of sums is estimated. The output
// may be longer than `expected`.
std::string DescribeMismatch(const Parameter& parameter, const Bytes& before, const Bytes& output,
                             const Bytes& expected, uint64_t largest_input, const Tolerance& given);

// Whether any value differs from `before`, and whether any such value is finite.
struct Writes {
  bool any = false;
  bool any_number = false;
};
Writes WritesIn(const ElementType& element, const Bytes& before, const Bytes& after);

}  // namespace clgauge::drive
