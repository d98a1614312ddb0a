// The data that a launch gives one parameter. Any part of it can be computed on its own, so the
// simulator sees the very bytes that the device will, without building whole buffers.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "support/job/launch.h"

namespace clgauge::drive {

using Bytes = std::vector<uint8_t>;

class Argument {
 public:
  // `launch` must give the parameter its value or length. A buffer that it gives no fill gets
  // `default_fill`. Throws UsageError when the flags do not suit the parameter.
  Argument(const Parameter& parameter, const LaunchSpec& launch, const Fill& default_fill,
           uint64_t seed);

  const Parameter& parameter() const { return *parameter_; }
  const Sizes& length() const { return length_; }
  uint64_t size() const { return size_; }

  // The four bytes at an offset that is a multiple of four; zero beyond the end.
  uint32_t WordAt(uint64_t offset) const;
  Bytes Generate() const;

 private:
  void SetValue(const LaunchSpec& launch);
  uint64_t FieldBits(uint64_t element, size_t field) const;
  uint32_t RangeWord(uint64_t index) const;
  uint32_t ComposeWord(uint64_t offset) const;

  const Parameter* parameter_;
  Sizes length_;
  uint64_t size_ = 0;
  Fill fill_;
  uint64_t seed_;
  Bytes fixed_;  // A value, or a file's contents, which repeat.
  // Set for the commonest contents, a modest range of four-byte numbers, which have a short cut.
  std::vector<uint64_t> lane_seeds_;
  double range_low_ = 0;
  double range_span_ = 0;
  // Other words are slow to make, and those of small tables are asked for again and again.
  mutable std::array<std::pair<uint64_t, uint32_t>, 64> recent_{};  // Offset + 1, and word.
};

std::vector<Argument> MakeArguments(const Signature& signature, const LaunchSpec& launch,
                                    const Fill& default_fill, uint64_t seed);

// Throws UsageError unless each --arg that names one of the kernel's parameters suits it.
void CheckArgSpecs(const Signature& signature, const LaunchSpec& launch);

// The length that the flags give a buffer, by len: or by the size of its file; empty if none.
Sizes StatedLength(const Parameter& parameter, const ArgSpec& spec);

// Equal as numbers: NaN equals NaN, +0 equals -0, and padding does not count.
bool SameValues(const ElementType& element, const Bytes& a, const Bytes& b);

// A well-mixed function of its argument (SplitMix64's).
uint64_t Scramble(uint64_t x);
// A hash of `text`, or of a longer text whose beginning hashed to `before`.
uint64_t Digest(std::string_view text, uint64_t before = 0);

}  // namespace clgauge::drive
