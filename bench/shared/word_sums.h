// The host's side of kernels that add up the bit patterns of what they read.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "support/measure/session.h"

namespace clgauge {

// Input data repeats with this period. It is a prime, so that the repeats line up with no tile,
// page or cache.
inline constexpr size_t kLongPeriod = 262139;

// Returns one period of random whole numbers, small enough to stay exact when they are multiplied
// by small factors and added.
inline std::vector<float> RandomPeriod(Session& session) {
  return session.RandomNonZero(kLongPeriod, 1 << 20);
}

// Gives the sum of the bit patterns in any run of a long array, in constant time, from prefix sums
// over one period. The array repeats `period` endlessly, and only every `stride`th float counts.
class WordSums {
 public:
  explicit WordSums(const std::vector<float>& period, uint64_t stride = 1) : before_(1, 0) {
    for (uint64_t i = 0; i < period.size(); ++i) {
      before_.push_back(before_.back() +
                        std::bit_cast<uint32_t>(period[i * stride % period.size()]));
    }
  }

  // Returns the sum of run number `index`, when the sequence is cut into runs of `length` floats.
  uint32_t OfRun(uint64_t index, uint64_t length) const {
    return Before((index + 1) * length) - Before(index * length);
  }

 private:
  uint32_t Before(uint64_t position) const {
    const uint64_t period = before_.size() - 1;
    return static_cast<uint32_t>(position / period) * before_.back() + before_[position % period];
  }

  std::vector<uint32_t> before_;
};

}  // namespace clgauge
