// Inline PTX, through which OpenCL reaches the instructions of NVIDIA's GPUs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/measure/session.h"

namespace clgauge {

// Each level has the instructions of those before it.
enum class Ptx {
  kNone,
  kBasic,
  kAmpere,  // Asynchronous copies and mma.sync, from compute capability 8.0 on.
  kHopper,  // wgmma, which only 9.0 has.
};

// The highest level that both the GPU and its driver accept. The GPU's compute capability does not
// tell: PoCL's CUDA back end reports one too, but has another compiler.
Ptx PtxLevel(Session& session);
// Throws a Skip, whose reason begins with `lack`, if PtxLevel is below `level`.
void RequirePtx(Session& session, Ptx level, const std::string& lack);
// Defines INLINE_PTX as 0 or 1.
Define InlinePtxDefine(Session& session);

// A feature whose probe only adds two words. It shows that the driver accepts the whole program,
// including the instructions of its other kernels.
Feature AcceptedProgram(std::string name, std::vector<ProgramSpec> ways);
// Returns the index of the first program in `ways` that the driver accepts.
std::optional<size_t> FirstAccepted(Session& session, const std::string& name,
                                    std::vector<ProgramSpec> ways);

// Adds kernels/matrix_units.cl to `program`. For wgmma, also adds the step that edits the compiled
// PTX to enable those instructions.
void UseMatrixUnits(ProgramSpec& program, bool by_wgmma);

// The start of the reason for a skip, which the console gives once for all makers' matrix units.
inline constexpr const char* kOtherMatrixUnits = "no such matrix instruction";

}  // namespace clgauge
