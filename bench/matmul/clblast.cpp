// CLBlast's SGEMM on matmul's problem, as a baseline. Built only where the library is found.
#include <algorithm>

#include "bench/matmul/matrices.h"
#include "support/measure/device_benchmark.h"
// After our headers, which set the OpenCL version.
#include <clblast.h>

namespace clgauge {
namespace {

void CheckClblast(clblast::StatusCode status) {
  using Code = clblast::StatusCode;
  if (status == Code::kInvalidLocalThreadsTotal || status == Code::kInvalidLocalThreadsDim ||
      status == Code::kInvalidLocalMemUsage) {
    throw Skip(SkipKind::kUnsupported, "CLBlast's work-groups are too large for this device");
  }
  CheckStatus(static_cast<cl_int>(status), "CLBlast");
}

constexpr auto kLayout = clblast::Layout::kRowMajor;
constexpr auto kAsIs = clblast::Transpose::kNo;

// Allocates CLBlast's temporary buffer, so that the library does not allocate it within the timed
// call, and so that it can be poisoned.
OutputPtr GemmWorkspace(Session& session, uint64_t n) {
  cl_command_queue queue = session.queue()();
  size_t bytes = 0;
  CheckClblast(clblast::GemmTempBufferSize<float>(kLayout, kAsIs, kAsIs, n, n, n, 0, n, 0, n, 0, n,
                                                  &queue, bytes));
  // A call on some of the rows may need padding even if a call on the whole matrix does not.
  return MakeScratch(
      session,
      std::max<uint64_t>(bytes, 3 * Product({RoundUp(n, 128), RoundUp(n, 128), sizeof(float)})));
}

class ClblastMatmul : public DeviceBenchmark {
 protected:
  ClblastMatmul() { SizeAtMost(kLargestMatrix); }
};

BENCHMARK_DEFINE_F(ClblastMatmul, Gemm)(benchmark::State& state) {
  const uint64_t n = state.range(0);
  const Matrices m(session(), n);
  const OutputPtr workspace = GemmWorkspace(session(), n);
  const auto multiply_rows = [&](uint64_t first, uint64_t rows) {
    cl_command_queue queue = session().queue()();
    cl_event event = nullptr;
    CheckClblast(clblast::Gemm(kLayout, kAsIs, kAsIs, rows, n, n, 1.0F, m.a.device.handle(),
                               first * n, n, m.b.device.handle(), 0, n, 0.0F,
                               m.c->buffer().handle(), first * n, n, &queue, &event,
                               workspace->buffer().handle()));
    return cl::Event(event);
  };

  // Make each call as long as watchdogs allow. Every call pads B again, so many short calls would
  // be unfair to the library.
  const Pacing pacing = FindPace(session(), n, kLongestLaunchSeconds,
                                 [&](uint64_t rows) { return Events{multiply_rows(0, rows)}; });
  Workload workload =
      LibraryWorkload(session(), m.WorkOfProduct(device()), m.LaunchOf({}, {workspace}),
                      pacing.SecondsFor(n), [&, rows = pacing.slice] {
                        Events events;
                        for (uint64_t first = 0; first < n; first += rows)
                          events.push_back(multiply_rows(first, std::min(rows, n - first)));
                        return events;
                      });
  workload.clock = Clock::kHost;  // The library returns the event of its last kernel only.
  Measure(state, workload);
}
BENCHMARK_REGISTER_F(ClblastMatmul, Gemm)
    ->Name("matmul/clblast")
    ->Apply(MatrixSizes)
    ->UseManualTime();

}  // namespace
}  // namespace clgauge
