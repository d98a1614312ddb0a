// Figures and paragraphs as a person reads them.
#pragma once

#include <optional>
#include <string>

#include "support/measure/result.h"

namespace clgauge {

inline constexpr size_t kConsoleColumns = 100;

// A value and the unit that suits its size.
struct Quantity {
  double value = 0;
  std::string unit;

  std::string Text() const;
};

// Four significant digits, with no exponent.
std::string Digits(double value);
Quantity Duration(double nanoseconds);
// The main rate among the counters, with a decimal prefix.
std::optional<Quantity> MainRate(const Counters& counters);

// Breaks `text` at spaces to fit the console. It starts at `column`; later lines at `indent`.
std::string Wrap(const std::string& text, size_t column, size_t indent);

}  // namespace clgauge
