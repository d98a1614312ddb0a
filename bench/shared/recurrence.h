// The recurrences of kernels/chains.cl on the host. All are exact in whole numbers, so fused and
// unfused multiply-adds agree, and all are invertible, so no lost step is forgotten later.
#pragma once

#include <cstdint>
#include <vector>

#include "support/measure/session.h"

namespace clgauge {

enum class Step {
  // For floats and mad24, whose values must stay small. Both grow in proportion to the trips.
  kCount,  // x = x*a + b, with a = 1.
  kShear,  // x += y*a; y += x*b, with a = 2 and b = -2.
  // For wrapping integers. Not linear, since a compiler may compose linear integer steps.
  kSquare,   // x += y*y; y += x*x.
  kProduct,  // x = x*y + a; y = y*x + b, on odd values.
  kDot,      // As kShear, with dot products of signed bytes.
};

struct Recurrence {
  Step step;
  int32_t a = 0;
  int32_t b = 0;
  std::vector<int32_t> x;  // Starting values.
  std::vector<int32_t> y;
};

// Values grow by at most `stride` a trip under kCount, and by twice that under kShear, from
// starting values no larger than 50 + stride.
Recurrence RandomRecurrence(Session& session, Step step, size_t starts, int stride);

// The dot product of the four low bytes of each, as signed numbers.
uint32_t DotOfBytes(uint64_t p, uint64_t q);

struct Endpoints {
  std::vector<uint64_t> x;
  std::vector<uint64_t> y;
};

// Modulo 2^64, whose low bits are the result in any narrower integer type.
Endpoints Advance(const Recurrence& recurrence, uint64_t trips);

}  // namespace clgauge
