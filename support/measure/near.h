// A host reference for results that are rounded, or whose last bits depend on the order of atomics.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "support/measure/verifier.h"

namespace clgauge {

// No tolerance applies to a NaN or an infinity: a NaN matches only a NaN, and an infinity only the
// same infinity.
inline bool IsNear(double found, double wanted, double rtol, double atol) {
  if (std::isnan(wanted)) return std::isnan(found);
  if (!std::isfinite(wanted) || !std::isfinite(found)) return found == wanted;
  return std::abs(found - wanted) <= atol + rtol * std::abs(wanted);
}

// The buffer repeats `expected`, each element within atol + rtol * |expected element|. Samples need
// not agree bit for bit, so every one is read back and compared. Throws std::invalid_argument.
template <typename T>
requires std::same_as<T, float> || std::same_as<T, double> Verifier Near(std::vector<T> expected,
                                                                         double rtol, double atol) {
  if (expected.empty()) throw std::invalid_argument("Near needs at least one expected value");
  for (const auto& [name, tolerance] : {std::pair("rtol", rtol), std::pair("atol", atol)}) {
    if (std::isfinite(tolerance) && tolerance >= 0) continue;
    throw std::invalid_argument(
        fmt::format("Near needs an {} that is finite and not negative, not {}", name, tolerance));
  }
  auto verify = [expected = std::move(expected), rtol, atol](uint64_t offset,
                                                             std::span<const std::byte> part) {
    if (part.size() % sizeof(T) != 0) {
      throw std::invalid_argument(
          fmt::format("Near needs an output of whole {}-byte elements", sizeof(T)));
    }
    uint64_t index = offset / sizeof(T);
    size_t phase = index % expected.size();
    for (const T found : ElementsOf<T>(part)) {
      if (!IsNear(found, expected[phase], rtol, atol)) {
        throw WrongOutput(fmt::format("element {} is {}, not {} within rtol {} and atol {}", index,
                                      found, expected[phase], rtol, atol));
      }
      ++index;
      if (++phase == expected.size()) phase = 0;
    }
  };
  return {.verify = std::move(verify), .is_thread_safe = true, .samples_may_differ = true};
}

}  // namespace clgauge
