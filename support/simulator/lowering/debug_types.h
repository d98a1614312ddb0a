// Reads the types of a kernel's parameters from debug information, because LLVM's own types have
// neither the names of struct members nor the signs of integers.
#pragma once

#include <vector>

#include "support/job/signature.h"
#include "support/simulator/lowering/ir.h"

namespace clgauge::drive::sim {

struct DeclaredType {
  // The parameter's type, or the type that it points to. Its size is 0 if the type is unknown.
  ElementType element;
  bool is_sampler = false;
};

// One for each parameter.
std::vector<DeclaredType> ParameterTypes(Ir function);

}  // namespace clgauge::drive::sim
