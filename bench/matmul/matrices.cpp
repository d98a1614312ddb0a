#include "bench/matmul/matrices.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <random>
#include <span>
#include <utility>

#include "bench/shared/word_sums.h"
#include "support/measure/theoretical.h"
#include "support/system/parallel.h"
#include "support/system/units.h"
// After our headers, which set the OpenCL version.
#include <CL/cl_half.h>

namespace clgauge {
namespace {

constexpr int kLargestEntry = 15;
constexpr float kLargestExactFloat = 1 << 24;
static_assert(kLargestMatrix < kLongPeriod);
static_assert(kLargestEntry * kLargestEntry * kLargestMatrix < kLargestExactFloat);

std::vector<float> RandomEntries(Session& session, Entries entries) {
  if (entries == Entries::kWholeNumbers) return session.RandomNonZero(kLongPeriod, kLargestEntry);
  std::mt19937_64 generator(session.Random<uint64_t>(1, 0, INT64_MAX).front());
  std::normal_distribution<float> normal;
  std::vector<float> values(kLongPeriod);
  for (float& value : values)
    value = cl_half_to_float(cl_half_from_float(normal(generator), CL_HALF_RTE));
  return values;
}

// The dot product of `row` and `vector`, modulo 2^64.
uint64_t RowTimes(std::span<const float> row, const std::vector<uint64_t>& vector) {
  uint64_t sum = 0;
  for (size_t i = 0; i < row.size(); ++i)
    sum += static_cast<uint64_t>(static_cast<int64_t>(row[i])) * vector[i];
  return sum;
}

// RoundedCheck interleaves 16 vectors, so that one pass over a row multiplies it by all of them.
// Element i of a std::vector<Lanes> holds entry i of each.
using Lanes = std::array<double, 16>;

// The dot products of `row` and each of the `vectors`.
Lanes RowTimes(std::span<const float> row, const std::vector<Lanes>& vectors) {
  Lanes sums{};
  for (size_t i = 0; i < row.size(); ++i) {
    for (size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += row[i] * vectors[i][lane];
  }
  return sums;
}

// Returns M * `vector`, where M is the square matrix whose entries, row by row, repeat `period`.
template <typename T>
std::vector<T> Times(std::vector<float> period, const std::vector<T>& vector) {
  const size_t n = vector.size();
  const size_t length = period.size();
  period.resize(length + n);  // So that no row wraps round.
  std::copy_n(period.data(), n, &period[length]);
  std::vector<T> product(n);
  ForEachPart(n, DivideUp(kBytesForThread, n * sizeof(float)), [&](size_t first, size_t count) {
    for (size_t row = first; row < first + count; ++row)
      product[row] = RowTimes({&period[row * n % length], n}, vector);
  });
  return product;
}

// Freivalds' check: for a random vector r, C r must equal A (B r), which takes only n^2 steps.
// `agrees` is given a row of C with its number, and what the row's product with r should be.
template <typename T, typename Agrees>
Verifier Freivalds(const std::vector<float>& a, const std::vector<float>& b,
                   const std::vector<T>& r, Agrees agrees) {
  // Computed at the first check, which a case that is skipped never reaches.
  const std::shared_future<std::vector<T>> expected =
      std::async(std::launch::deferred, [=] { return Times(a, Times(b, r)); });
  const uint64_t row_bytes = r.size() * sizeof(float);
  return {
      .verify =
          [=](uint64_t offset, std::span<const std::byte> part) {
            for (uint64_t at = 0; at < part.size(); at += row_bytes) {
              const uint64_t index = (offset + at) / row_bytes;
              const std::span row = ElementsOf<float>(part.subspan(at, row_bytes));
              if (agrees(index, row, expected.get()[index])) continue;
              throw WrongOutput(fmt::format("row {} of the product fails Freivalds' check", index));
            }
          },
      .granule = row_bytes,
      .is_thread_safe = true};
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

// The entries of r are odd, so a single wrong element is always detected. The chance that several
// errors cancel is below 2^-38.
Verifier ExactCheck(Session& session, uint64_t n, const std::vector<float>& a,
                    const std::vector<float>& b) {
  std::vector<uint64_t> r = session.Random<uint64_t>(n, INT64_MIN, INT64_MAX);
  for (uint64_t& entry : r) entry |= 1;
  return Freivalds(a, b, r, [r](uint64_t index, std::span<const float> row, uint64_t expected) {
    ExpectWholeNumbers(row, index);
    return RowTimes(row, r) == expected;
  });
}

// The entries of r are 1 or -1. Matrix units cut off a sum's last bits after every 16 products, so
// an element of about sqrt(n) loses a share of about n / 2^28, and a row's product n^2 / 2^28. The
// tolerance is 16 times that. At size 4096 it is 1.1, and a typical element is 64.
//
// Errors can cancel, as when two columns with the same sign are swapped. If an error exceeds the
// tolerance, at most half of all vectors r hide it, so each row is tested with 16 random ones.
Verifier RoundedCheck(Session& session, uint64_t n, const std::vector<float>& a,
                      const std::vector<float>& b) {
  std::vector<Lanes> r(n);
  for (Lanes& signs : r) std::ranges::copy(session.RandomNonZero(signs.size(), 1), signs.begin());
  const double tolerance = std::pow(static_cast<double>(n + 256), 2) / kLargestExactFloat;
  const auto is_near = [=](double sum, double wanted) {
    return std::abs(sum - wanted) <= tolerance;
  };
  return Freivalds(a, b, r,
                   [=](uint64_t /*index*/, std::span<const float> row, const Lanes& wanted) {
                     return std::ranges::equal(RowTimes(row, r), wanted, is_near);
                   });
}

}  // namespace

Input FloatOperand(Session& session, const std::vector<float>& period, uint64_t n) {
  return MakeInput(session, period, n * n);
}

Matrices::Matrices(Session& session, uint64_t size, MakeOperand make_a, MakeOperand make_b,
                   Entries entries)
    : n(size) {
  const uint64_t bytes = Product({n, n, sizeof(float)});
  // The host also holds the result, when it is read back whole.
  session.memory().Require({.device = 3 * bytes, .host = 3 * bytes, .largest_buffer = bytes});
  const std::vector<float> a_period = RandomEntries(session, entries);
  const std::vector<float> b_period = RandomEntries(session, entries);
  a = make_a(session, a_period, n);
  b = make_b(session, b_period, n);
  const auto check = entries == Entries::kWholeNumbers ? ExactCheck : RoundedCheck;
  c = MakeOutput(session, bytes, check(session, n, a_period, b_period));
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
