#include "bench/matmul/packed.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/matmul_packed.cl.h"
#include "support/system/units.h"

namespace clgauge {
namespace {

constexpr uint64_t kRowsOfBPackedTogether = 16;
constexpr uint64_t kFewestPanelGroupsInUnit = 8;

// The size of a core's L2 cache. OpenCL has no query for it, but PoCL reports it as the size of
// local memory.
uint64_t SecondCacheBytes(const Device& device) {
  return std::clamp<uint64_t>(device.local_memory, 256 * kKiB, kMiB);
}

// Returns how many values of k a slab has. Each slab reads and writes all of C, so deep slabs save
// memory traffic. k is divided into slabs of nearly equal depth.
uint64_t SlabDepth(const Device& device, uint64_t n) {
  const uint64_t deepest = SecondCacheBytes(device) >= 512 * kKiB ? 1024 : 512;
  return DivideUp(n, DivideUp(n, deepest));
}

}  // namespace

Launch ByPanels(Session& session, const Matrices& m, uint64_t rows, uint64_t columns) {
  const Device& device = session.device();
  const uint64_t down = DivideUp(m.n, rows);
  const uint64_t across = DivideUp(m.n, columns);
  const uint64_t slab = SlabDepth(device, m.n);
  const uint64_t b_panel_bytes = columns * slab * sizeof(float);
  // A group takes enough panels of B to fill half of the L2 cache, or fewer if there would
  // otherwise be too few groups to keep the compute units busy.
  const uint64_t span = std::max<uint64_t>(
      1, std::min(SecondCacheBytes(device) / 2 / b_panel_bytes,
                  down * across / (kFewestPanelGroupsInUnit * device.compute_units)));

  const ProgramSpec program{
      kernels::matmul_packed,
      {{"ROWS", rows}, {"COLUMNS", columns}, {"B_ROWS", kRowsOfBPackedTogether}}};
  const OutputPtr a = MakeScratch(session, down * rows * slab * sizeof(float));
  const OutputPtr b = MakeScratch(session, across * b_panel_bytes);
  const cl_uint n = KernelCount(m.n);
  std::vector<Pass> passes;
  for (cl_uint first_k = 0; first_k < n; first_k += slab) {
    const cl_uint depth = std::min<cl_uint>(slab, n - first_k);
    passes.emplace_back(session.Kernel(program, "pack"),
                        down + DivideUp(depth, kRowsOfBPackedTogether), 1, a->buffer(), b->buffer(),
                        m.a.device, m.b.device, n, first_k, depth);
    passes.emplace_back(session.Kernel(program, "multiply"), down * DivideUp(across, span), 1,
                        m.c->buffer(), a->buffer(), b->buffer(), n, first_k, depth,
                        KernelCount(span));
  }
  return m.LaunchOf(std::move(passes), {a, b});
}

}  // namespace clgauge
