// The types of a kernel's parameters. Only debug information has members' names and signs.
#pragma once

#include <vector>

#include "support/job/signature.h"
#include "support/simulator/lowering/ir.h"

namespace clgauge::drive::sim {

struct DeclaredType {
  ElementType element;  // The value, or what it points to. Of size 0 if that is unknown.
  bool is_sampler = false;
};

// One for each parameter.
std::vector<DeclaredType> ParameterTypes(Ir function);

}  // namespace clgauge::drive::sim
