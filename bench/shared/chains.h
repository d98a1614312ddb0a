// The program of kernels/chains.cl, and its answer: independent chains of multiply-adds, all in
// registers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/shared/recurrence.h"
#include "kernels/chains.cl.h"

namespace clgauge {

inline constexpr uint64_t kMostUnrolledTrips = 64;

struct Arithmetic {
  std::string type;  // In OpenCL C. Wrapping integers are unsigned.
  unsigned bits = 32;
  bool is_float = false;
};

struct Chains {
  Arithmetic arithmetic = {"float", 32, true};
  unsigned width = 1;
  unsigned count = 1;
  Step step = Step::kCount;
  std::string spelling = "expr";  // Or mad, fma, mad24, mixed, dot, dp4a.
  std::string options;
  std::string preamble;
  double theoretical_rate = 0;
  KernelFile file = kernels::chains;

  bool PassesThroughHalf() const { return arithmetic.type == "half" || spelling == "mixed"; }
  unsigned MultiplyAddsInTrip() const { return count * width * (step == Step::kCount ? 1 : 2); }
};

ProgramSpec ChainsProgram(const Device& device, const Chains& chains);

// `times` launches of `trips` each.
struct Chunks {
  uint64_t trips;
  uint64_t times;
};

// Each launch folds its result into the output, which must therefore start with a known value.
inline constexpr uint32_t kChainsFill = 1;

// What the launches leave in the output, for each work-item until the inputs repeat.
std::vector<uint32_t> ChainsAnswer(const Chains& chains, const Recurrence& recurrence,
                                   const std::vector<Chunks>& schedule);
Recurrence RandomStarts(Session& session, const Chains& chains);

// A recurrence's a or b, as the kernel takes it.
cl_int2 Coefficient(const Chains& chains, int32_t value);

}  // namespace clgauge
