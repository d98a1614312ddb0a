// Whether an output is the expected one, within what rounding explains.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "support/job/argument.h"

namespace clgauge::drive {

// A real is right within absolute + relative * |expected|. Unset ones get their defaults.
struct Tolerance {
  std::optional<double> relative;
  std::optional<double> absolute;
  // For inputs on which sums cancel and functions leave their domains. Only gross errors count, in
  // more than a few of the reals, and none where the expected one is not finite.
  bool is_coarse = false;
};

// "" if they agree. Else the first bad index, both values, and how many differ. `before` is what
// the buffer held at the launch, and `largest_input` the most values that any buffer did. The
// output may be longer than `expected`.
std::string DescribeMismatch(const Parameter& parameter, const Bytes& before, const Bytes& output,
                             const Bytes& expected, uint64_t largest_input, const Tolerance& given);

// Of the values that differ from `before`: whether there is one, and one that is a number.
struct Writes {
  bool any = false;
  bool any_number = false;
};
Writes WritesIn(const ElementType& element, const Bytes& before, const Bytes& after);

}  // namespace clgauge::drive
