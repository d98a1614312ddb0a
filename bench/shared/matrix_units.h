// Building the programs that use NVIDIA's matrix units.
#pragma once

#include "support/opencl/programs.h"

namespace clgauge {

// Adds kernels/matrix_units.cl to `program`. For wgmma, also adds the step that edits the compiled
// PTX to enable those instructions. Throws a Skip if the device lacks the matrix units.
void UseMatrixUnits(const Device& device, ProgramSpec& program, bool by_wgmma);

}  // namespace clgauge
