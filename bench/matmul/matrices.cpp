#include "bench/matmul/matrices.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "bench/shared/word_sums.h"
#include "support/measure/theoretical.h"
#include "support/system/units.h"

namespace clgauge {
namespace {

constexpr int kLargestEntry = 15;
constexpr float kLargestExactFloat = 1 << 24;
static_assert(kLargestMatrix < kLongPeriod);
static_assert(kLargestEntry * kLargestEntry * kLargestMatrix < kLargestExactFloat);

// The dot product of `row` and `vector`, modulo 2^64.
uint64_t RowTimes(std::span<const float> row, const std::vector<uint64_t>& vector) {
  uint64_t sum = 0;
  for (size_t i = 0; i < row.size(); ++i)
    sum += static_cast<uint64_t>(static_cast<int64_t>(row[i])) * vector[i];
  return sum;
}

std::vector<uint64_t> Times(const RepeatingRows<float>& matrix,
                            const std::vector<uint64_t>& vector) {
  std::vector<uint64_t> product(vector.size());
  for (size_t row = 0; row < product.size(); ++row) product[row] = RowTimes(matrix[row], vector);
  return product;
}

void ExpectWholeNumbers(std::span<const float> row, uint64_t row_index) {
  for (const float& value : row) {
    if (std::abs(value) < kLargestExactFloat &&
        value == static_cast<float>(static_cast<int32_t>(value)))
      continue;
    throw WrongOutput(fmt::format("row {}, column {} of the product is {}", row_index,
                                  &value - row.data(), value));
  }
}

// Freivalds' check: for a random vector r, C r must equal A (B r), which takes only n^2 steps. The
// entries of r are odd, so a single wrong element is always detected. The chance that several
// errors cancel is below 2^-38.
Verifier Freivalds(Session& session, uint64_t n, const std::vector<float>& a,
                   const std::vector<float>& b) {
  std::vector<uint64_t> r = session.Random<uint64_t>(n, INT64_MIN, INT64_MAX);
  for (uint64_t& entry : r) entry |= 1;
  const uint64_t row_bytes = n * sizeof(float);
  return {[r, row_bytes, a, b, expected = std::vector<uint64_t>()](
              uint64_t offset, std::span<const std::byte> part) mutable {
            if (expected.empty()) expected = Times({a, r.size()}, Times({b, r.size()}, r));
            for (uint64_t at = 0; at < part.size(); at += row_bytes) {
              const uint64_t index = (offset + at) / row_bytes;
              const std::span<const float> row = ElementsOf<float>(part.subspan(at, row_bytes));
              ExpectWholeNumbers(row, index);
              if (RowTimes(row, r) == expected[index]) continue;
              throw WrongOutput(fmt::format("row {} of the product fails Freivalds' check", index));
            }
          },
          row_bytes};
}

}  // namespace

Input FloatOperand(Session& session, const std::vector<float>& period, uint64_t n) {
  return MakeInput(session, period, n * n);
}

Matrices::Matrices(Session& session, uint64_t size, MakeOperand make_operand) : n(size) {
  const uint64_t bytes = Product({n, n, sizeof(float)});
  // The host also holds the result, when it is read back whole.
  session.memory().Require({.device = 3 * bytes, .host = 3 * bytes, .largest_buffer = bytes});
  const std::vector<float> a_period = session.RandomNonZero(kLongPeriod, kLargestEntry);
  const std::vector<float> b_period = session.RandomNonZero(kLongPeriod, kLargestEntry);
  a = make_operand(session, a_period, n);
  b = make_operand(session, b_period, n);
  c = MakeOutput(session, bytes, Freivalds(session, n, a_period, b_period));
}

Work Matrices::WorkOfProduct(const Device& device) const {
  return {.unit = Unit::kFlop,
          .per_sample = Product({2, n, n, n}),
          .least_traffic = Product({3, n, n, sizeof(float)}),
          .theoretical_rate = TheoreticalRate(device, "float")};
}

Launch Matrices::LaunchOf(std::vector<Pass> passes, std::vector<OutputPtr> scratch) const {
  return {.passes = std::move(passes),
          .output = c,
          .scratch = std::move(scratch),
          .inputs = {a, b},
          .is_repeatable = true};
}

}  // namespace clgauge
