// Host references for a buffer's contents. These compare exactly; near.h allows for rounding.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "support/opencl/errors.h"

namespace clgauge {

struct Verifier {
  // Checks the part of the buffer that starts at byte `offset`. Throws WrongOutput.
  std::function<void(uint64_t offset, std::span<const std::byte> part)> verify;
  uint64_t granule = 8;  // Parts start at multiples of this many bytes.
  // Once its first call has returned, several threads may call `verify` at once.
  bool is_thread_safe = false;
  // Only one value passes for each element, so `verify` itself finds any poison that is left.
  bool is_exact = false;
  // If true, samples need not have equal checksums, and `verify` checks every one. `verify` must
  // then reject at least one of the two poisons in output.h, as any comparison with a tolerance
  // does.
  bool samples_may_differ = false;
};

template <typename T>
std::span<const T> ElementsOf(std::span<const std::byte> part) {
  return {reinterpret_cast<const T*>(part.data()), part.size() / sizeof(T)};
}

// Throws WrongOutput unless `actual` equals `expected`. `first` is the index of actual[0] in the
// whole buffer, for the message.
template <typename T>
void ExpectEqual(std::span<const T> actual, const T* expected, uint64_t first) {
  if (std::memcmp(actual.data(), expected, actual.size_bytes()) == 0) return;
  const auto [found, wanted] = std::mismatch(actual.begin(), actual.end(), expected);
  if (found == actual.end()) return;  // Only the signs of zeros differ.
  throw WrongOutput(
      fmt::format("element {} is {}, not {}", first + (found - actual.begin()), +*found, +*wanted));
}

// Throws WrongOutput unless `actual` consists of repeats of `period`, starting at position `phase`.
template <typename T>
void ExpectRepeats(std::span<const T> actual, const std::vector<T>& period, uint64_t phase,
                   uint64_t first) {
  for (phase %= period.size(); !actual.empty(); phase = 0) {
    const size_t count = std::min<size_t>(actual.size(), period.size() - phase);
    ExpectEqual(actual.first(count), period.data() + phase, first);
    actual = actual.subspan(count);
    first += count;
  }
}

// A verifier that requires element i to equal expected(i).
template <typename T, typename Function>
Verifier Each(Function expected) {
  auto verify = [expected](uint64_t offset, std::span<const std::byte> part) {
    // In blocks, so that the compiler can vectorise `expected`.
    std::array<T, 1024> block;
    uint64_t first = offset / sizeof(T);
    for (std::span<const T> rest = ElementsOf<T>(part); !rest.empty();) {
      const size_t count = std::min(rest.size(), block.size());
      for (size_t i = 0; i < count; ++i) block[i] = expected(first + i);
      ExpectEqual(rest.first(count), block.data(), first);
      rest = rest.subspan(count);
      first += count;
    }
  };
  return {.verify = std::move(verify), .is_exact = true};
}

// A verifier that requires the buffer to repeat the vector that `make_period` returns.
// `make_period` is called on first use, since most workloads that calibration prepares are never
// verified.
template <typename Function>
Verifier RepeatsOf(Function make_period) {
  using Period = decltype(make_period());
  using T = typename Period::value_type;
  auto verify = [make_period, period = Period()](uint64_t offset,
                                                 std::span<const std::byte> part) mutable {
    if (period.empty()) period = make_period();
    if (period.empty()) throw std::invalid_argument("Repeats needs at least one expected value");
    ExpectRepeats(ElementsOf<T>(part), period, offset / sizeof(T), offset / sizeof(T));
  };
  return {.verify = std::move(verify), .is_thread_safe = true, .is_exact = true};
}

template <typename T>
Verifier Repeats(std::vector<T> period) {
  return RepeatsOf([period = std::move(period)] { return period; });
}

}  // namespace clgauge
