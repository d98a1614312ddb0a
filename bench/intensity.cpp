// The measured roofline: a fixed number of float operations for each byte of a large array.
#include <algorithm>
#include <vector>

#include "bench/shared/large_arrays.h"
#include "bench/shared/word_sums.h"
#include "kernels/intensity.cl.h"
#include "support/measure/device_benchmark.h"
#include "support/measure/theoretical.h"

namespace clgauge {
namespace {

// The floats that a work-item works on at one time.
struct IntensityRound {
  unsigned width;
  unsigned vectors;

  uint64_t Bytes() const { return uint64_t{width} * vectors * sizeof(float); }
};

// On a CPU, a round's floats fill half of the vector registers: 16 registers with AVX-512 or NEON,
// and 8 with AVX2.
IntensityRound IntensityRoundOn(const Device& device) {
  if (!device.IsCpu()) return {.width = 4, .vectors = 4};
  const cl_uint lanes = device.Query<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT).value_or(1);
  return {.width = 16, .vectors = lanes >= 16 ? 16U : 4U};
}

class Intensity : public DeviceBenchmark {
 protected:
  Intensity() {
    TunedOver({{.name = "rounds", .on_gpu = {"4", "1", "16"}, .on_cpu = {"64"}}});
    SizeAtMost(kLargestStreamedArray);
    InOverview("ops:16$");
  }
};

BENCHMARK_DEFINE_F(Intensity, Float)(benchmark::State& state) {
  const uint64_t flops_per_byte = state.range(0);
  const uint64_t steps = flops_per_byte * sizeof(float) / 2;
  const uint64_t bytes = ArrayBytes(session(), 1);
  const float addend = session().RandomNonZero(1, 100).front();
  std::vector<float> period = RandomPeriod(session());
  const Buffer in = Upload(session(), period, bytes / sizeof(float));
  for (float& value : period) value += static_cast<float>(steps) * addend;
  const WordSums results(period);

  const IntensityRound round = IntensityRoundOn(device());
  const ProgramSpec program{kernels::intensity,
                            {{"WIDTH", round.width}, {"VECTORS", round.vectors}, {"STEPS", steps}}};
  const Work work{.unit = Unit::kFlop,
                  .per_sample = Product({flops_per_byte, bytes}),
                  .per_iteration = kBillion,
                  .least_traffic = bytes,
                  .theoretical_rate = TheoreticalRate(device(), "float")};
  Measure(state, [&](const Trial& trial) {
    const cl::Kernel kernel = session().Kernel(program, "intensity");
    const cl_uint rounds = trial.variant.Number("rounds");
    const uint64_t item_bytes = rounds * round.Bytes();
    const size_t group_size = session().GroupSize(
        kernel, device().IsCpu() ? 1 : std::min<uint64_t>(256, kLargestShare / item_bytes));
    const uint64_t groups = bytes / (group_size * item_bytes);
    const uint64_t run = bytes / sizeof(float) / groups;
    const OutputPtr sums = MakeOutput(
        session(), groups * sizeof(uint32_t),
        Each<uint32_t>([&results, run](uint64_t group) { return results.OfRun(group, run); }));
    const Pass pass(kernel, groups, group_size, sums->buffer(), in, 1.0F, addend, rounds);
    Workload workload =
        KernelWorkload(session(), work, {.passes = {pass}, .output = sums, .is_repeatable = true});
    NoteArraySize(session(), bytes, workload);
    return workload;
  });
}
BENCHMARK_REGISTER_F(Intensity, Float)
    ->Name("intensity/float")
    ->Apply([](Benchmark* cases) {
      ArgsAtEachSize(cases, "ops", benchmark::CreateRange(1, 256, 2));
    })
    ->UseManualTime();

}  // namespace
}  // namespace clgauge
