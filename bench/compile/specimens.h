// The "specimens" that the compile family builds: some of the suite's own kernels, each with a tiny
// launch whose output is checked.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "support/measure/output.h"

namespace clgauge {

struct Specimen {
  ProgramSpec program;
  std::string kernel;
  size_t items = 1;  // A power of two.
  OutputPtr output;
  std::function<void(cl::Kernel&)> bind;
  size_t largest_group = 8;  // Any smaller power of two gives the same answer.
};

// The specimens need no optional feature, so every device builds the same ones.
std::vector<Specimen> MakeSpecimens(Session& session);

}  // namespace clgauge
