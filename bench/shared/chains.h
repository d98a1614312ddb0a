// The workload of peak and fma_sweep: independent chains of multiply-adds, all in registers.
#pragma once

#include <string>

#include "bench/shared/recurrence.h"
#include "kernels/chains.cl.h"
#include "support/measure/workload.h"

namespace clgauge {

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
  std::string spelling = "expr";  // Or mad, fma, mad24, dot, dp4a.
  std::string options;
  std::string preamble;
  double theoretical_rate = 0;
  KernelFile file = kernels::chains;
};

ProgramSpec ChainsProgram(const Device& device, const Chains& chains);

// What one launch leaves in a poisoned output, for each work-item until the inputs repeat.
std::vector<uint32_t> ChainsAnswer(const Chains& chains, const Recurrence& recurrence,
                                   uint64_t trips);
Recurrence RandomStarts(Session& session, const Chains& chains);

// A recurrence's a or b, as the kernel takes it.
cl_int2 Coefficient(const Chains& chains, int32_t value);

// A larger scale gives more trips, and then more work-items, unless the settings fix them.
Workload ChainsWorkload(Session& session, const Chains& chains, uint64_t scale);

}  // namespace clgauge
