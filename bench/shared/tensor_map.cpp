#include "bench/shared/tensor_map.h"

#include "bench/shared/nvidia.h"
#include "kernels/describe_matrix.cl.h"
#include "kernels/tensor_map.cl.h"
#include "support/measure/pass.h"

namespace clgauge {
namespace {

// The layout of TensorMaps in kernels/tensor_map.cl.
constexpr size_t kMostMaps = 8;
constexpr size_t kMapBytes = 128;

void AddMapTypes(ProgramSpec& program, size_t count) {
  program.defines.emplace_back("MAPS", count);
  program.preamble += fmt::format("\n{}", kernels::tensor_map.text);
}

ProgramSpec DescribingProgram() {
  ProgramSpec program{kernels::describe_matrix};
  AddMapTypes(program, kMostMaps);
  UseMatrixUnits(program, /*by_wgmma=*/true);  // Only sm_90a has tensormap.replace.
  return program;
}

}  // namespace

bool CanMakeTensorMaps(Session& session) {
  return PtxLevel(session) == Ptx::kHopper &&
         FirstAccepted(session, "tensor maps", {DescribingProgram()}).has_value();
}

void UseTensorMaps(Session& session, ProgramSpec& program, size_t count) {
  if (!CanMakeTensorMaps(session)) {
    throw Skip(
        SkipKind::kUnsupported,
        "this variant needs an NVIDIA GPU of compute capability 9.0, and driver 545 or later");
  }
  AddMapTypes(program, count);
}

std::vector<std::byte> MakeTensorMaps(Session& session, const std::vector<BoxedMatrix>& matrices) {
  std::vector<std::byte> maps(kMostMaps * sizeof(cl_ulong) + matrices.size() * kMapBytes);
  const Buffer written = Upload(session, maps);
  const cl::Kernel describe = session.Kernel(DescribingProgram(), "describe");
  Events events;
  for (cl_uint index = 0; const BoxedMatrix& matrix : matrices) {
    Pass(describe, 1, 1, written, index++, matrix.buffer, KernelCount(matrix.element_bytes),
         KernelCount(matrix.columns), KernelCount(matrix.rows), KernelCount(matrix.box_columns),
         KernelCount(matrix.box_rows), KernelCount(matrix.is_swizzled ? 1 : 0))
        .Enqueue(session.queue(), events);
  }
  session.queue().enqueueReadBuffer(written.handle, CL_TRUE, 0, maps.size(), maps.data());
  return maps;
}

}  // namespace clgauge
