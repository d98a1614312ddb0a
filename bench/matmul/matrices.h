// The operands and the checked result of one square matrix product.
#pragma once

#include <vector>

#include "support/measure/kernel_workload.h"
#include "support/measure/registration.h"

namespace clgauge {

// The operands are whole numbers so small that every sum is exact up to this size.
inline constexpr uint64_t kLargestMatrix = 32768;

inline void MatrixSizes(Benchmark* cases) {
  cases->ArgName("n")->Apply(UsualSizes<256, 512, 1024, 2048, 4096, 8192>);
}

// Makes an n x n operand whose entries, row by row, repeat `period`, which is longer than a row.
using MakeOperand = Input (*)(Session&, const std::vector<float>& period, uint64_t n);
Input FloatOperand(Session& session, const std::vector<float>& period, uint64_t n);

enum class Entries {
  kWholeNumbers,  // The product is checked exactly.
  kNormalHalves,  // Standard normal numbers, rounded to half precision.
};

struct Matrices {
  Matrices(Session& session, uint64_t size, MakeOperand make_a = FloatOperand,
           MakeOperand make_b = FloatOperand, Entries entries = Entries::kWholeNumbers);

  Work WorkOfProduct(const Device& device) const;
  Launch LaunchOf(std::vector<Pass> passes, std::vector<OutputPtr> scratch = {}) const;

  uint64_t n;
  Input a;
  Input b;
  OutputPtr c;
};

}  // namespace clgauge
