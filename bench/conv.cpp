// Convolution of an image with a small square filter, from the textbook's kernel to a tuned one.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "bench/shared/tensor_map.h"
#include "bench/shared/tuned_rungs.h"
#include "bench/shared/word_sums.h"
#include "kernels/conv.cl.h"
#include "support/measure/device_benchmark.h"
#include "support/measure/theoretical.h"

namespace clgauge {
namespace {

constexpr uint64_t kRowAlignment = 32;  // In floats; one cache line of a GPU.
constexpr uint64_t kSpareRows = 16;     // More than any kernel's tile overhangs.
// The size of the kernel's arguments other than the weights, with padding.
constexpr size_t kOtherArgumentBytes = 64;
// The index of WEIGHTS among the parameters of CONVOLUTION in kernels/conv.cl.
constexpr cl_uint kWeightsArgument = 7;

struct ConvProblem {
  uint64_t size;
  uint64_t filter;
  uint64_t channels;

  // The floats from one input row to the next. This is an odd number of cache lines; otherwise the
  // rows that a kernel reads together might compete for one cache set.
  uint64_t Pitch() const {
    return (DivideUp(size + filter - 1, kRowAlignment) | 1) * kRowAlignment;
  }
  uint64_t InputRows() const { return size + filter - 1; }
  uint64_t InputFloats() const { return (channels * InputRows() + kSpareRows) * Pitch(); }
  uint64_t Pixels() const { return Product({size, size, channels}); }
};

// How a kernel covers the image.
struct ConvShape {
  std::string kernel;
  size_t group_size = 256;
  // The size of a work-group's tile, or of one work-item's if `any_group_size` is set.
  uint64_t columns = 1;
  uint64_t rows = 1;
  bool any_group_size = false;
  std::vector<Define> defines;
  bool by_tma = false;
};

const std::map<std::string, ConvShape> kLowerConvRungs = {
    {"naive", {.kernel = "naive", .any_group_size = true}},
    {"unrolled", {.kernel = "unrolled", .any_group_size = true}},
    {"vector", {.kernel = "vector", .columns = 4, .any_group_size = true}},
    {"tiled", {.kernel = "tiled", .columns = 16, .rows = 16, .defines = {{"SIDE", 16}}}},
};
const std::vector<std::string> kGpuConvBlocks = {"4x2", "4x4", "4x8"};
const std::vector<std::string> kCpuConvBlocks = {"strip8x8", "strip16x4"};
// In this variant, Hopper's tensor memory accelerator (TMA) copies the input to local memory.
const std::string kTmaBlock = "4x4_tma";
// Smaller filters are limited by memory bandwidth alone, and are slower with kTmaBlock.
constexpr uint64_t kSmallestTmaFilter = 7;

// The blocks for GPUs, and then the simpler kernels, the likeliest winner first.
std::vector<std::string> BlocksForAnyDriver() {
  std::vector<std::string> blocks = kGpuConvBlocks;
  blocks.insert(blocks.end(), {"vector", "unrolled", "tiled", "naive"});
  return blocks;
}

std::vector<std::string> BlocksToTry(Session& session, const ConvProblem& problem) {
  const Device& device = session.device();
  if (IsPoclCpu(device)) return {OwnVectorWidth(device) >= 16 ? "strip16x4" : "strip8x8"};
  if (problem.filter >= kSmallestTmaFilter && CanMakeTensorMaps(session))
    return {kTmaBlock, "4x2", "4x4"};
  if (TunedShapesAreKnownToWin(session)) return device.IsCpu() ? kCpuConvBlocks : kGpuConvBlocks;
  std::vector<std::string> blocks = BlocksForAnyDriver();
  if (device.IsCpu()) {
    const auto place = OwnVectorWidth(device) > 1 ? blocks.begin() : blocks.end();
    blocks.insert(place, kCpuConvBlocks.begin(), kCpuConvBlocks.end());
  }
  return blocks;
}

// Parses a block's name. "4x8" means that a work-item holds 4 columns by 8 rows in registers. The
// prefix "strip" selects the kernel for CPUs.
ConvShape BlockShape(const Device& device, const std::string& block) {
  const bool strip = block.starts_with("strip");
  const uint64_t columns = std::stoul(block.substr(strip ? 5 : 0));
  const uint64_t rows = std::stoul(block.substr(block.find('x') + 1));
  if (strip) {
    constexpr uint64_t kStrip = 4096;
    return {"strips", 1,     kStrip,
            rows,     false, {{"STRIP", kStrip}, {"COLUMNS", columns}, {"ROWS", rows}}};
  }
  constexpr uint64_t kAcross = 32;
  // Tall blocks need so many registers that a large group would leave a compute unit half empty.
  // With the TMA, small groups are faster too: some compute while others wait for their input.
  const bool by_tma = block == kTmaBlock;
  const uint64_t down =
      std::clamp<uint64_t>(device.max_group_size / kAcross, 1, rows > 4 || by_tma ? 4 : 16);
  return {"registers",
          kAcross * down,
          kAcross * columns,
          down * rows,
          false,
          {{"ITEMS", kAcross * down}, {"ACROSS", kAcross}, {"COLUMNS", columns}, {"ROWS", rows}},
          by_tma};
}

// The input repeats `period`, so the result repeats too. The host computes one period of the
// result, and checks every pixel against it.
Verifier ConvReference(const ConvProblem& problem, const std::vector<float>& period,
                       const std::vector<float>& weights) {
  std::vector<float> result(period.size());
  for (uint64_t tap = 0; tap < weights.size(); ++tap) {
    uint64_t from = (tap / problem.filter * problem.Pitch() + tap % problem.filter) % period.size();
    for (float& sum : result) {
      sum += weights[tap] * period[from];
      if (++from == period.size()) from = 0;
    }
  }
  const uint64_t row_bytes = problem.size * sizeof(float);
  return {[=](uint64_t offset, std::span<const std::byte> part) {
            for (uint64_t at = 0; at < part.size(); at += row_bytes) {
              const uint64_t row = (offset + at) / row_bytes;
              const uint64_t input_row =
                  row / problem.size * problem.InputRows() + row % problem.size;
              ExpectRepeats<float>(ElementsOf<float>(part.subspan(at, row_bytes)), result,
                                   input_row * problem.Pitch(), row * problem.size);
            }
          },
          row_bytes, /*is_thread_safe=*/true};
}

class Convolution {
 public:
  Convolution(Session& session, const ConvProblem& problem)
      : session_(session),
        problem_(problem),
        weights_(session.RandomNonZero(problem.filter * problem.filter, 15)) {
    const uint64_t bytes = (problem.InputFloats() + problem.Pixels()) * sizeof(float);
    session.memory().Require({.device = bytes, .host = bytes});
    const std::vector<float> period = session.RandomNonZero(kLongPeriod, 255);
    in_ = MakeInput(session, period, problem.InputFloats());
    out_ = MakeOutput(session, problem.Pixels() * sizeof(float),
                      ConvReference(problem, period, weights_));
  }

  Workload By(ConvShape shape) const {
    if (!shape.any_group_size) session_.RequireGroup(shape.group_size, 0);
    const bool by_value = TakesWeightsByValue(shape);
    const cl::Kernel kernel = KernelOf(shape, by_value);
    if (shape.any_group_size) {
      shape.group_size = session_.GroupSize(kernel, shape.group_size);
      shape.columns *= shape.group_size;
    }
    session_.RequireGroupSize(kernel, shape.group_size);
    const uint64_t groups = Product({DivideUp(problem_.size, shape.columns),
                                     DivideUp(problem_.size, shape.rows), problem_.channels});
    const Buffer stored = Upload(session_, weights_);
    Pass pass(kernel, groups, shape.group_size, out_->buffer(), in_.device,
              KernelCount(problem_.size), KernelCount(problem_.Pitch()),
              KernelCount(problem_.filter), stored);
    if (by_value) {
      pass.AddArgument(ByValue{std::as_bytes(std::span(weights_))});
    } else {
      pass.AddArgument(stored);
    }
    if (shape.by_tma) pass.AddArgument(ByValue{MapOfInput(shape)});
    const Work work{.unit = Unit::kFlop,
                    .per_sample = Product({2, weights_.size(), problem_.Pixels()}),
                    .least_traffic = 2 * problem_.Pixels() * sizeof(float),
                    .theoretical_rate = TheoreticalRate(session_.device(), "float")};
    return KernelWorkload(
        session_, work, {.passes = {pass}, .output = out_, .inputs = {in_}, .is_repeatable = true});
  }

 private:
  cl::Kernel KernelOf(const ConvShape& shape, bool by_value) const {
    ProgramSpec program{kernels::conv, shape.defines};
    program.defines.insert(program.defines.end(), {{"RUNG_" + shape.kernel, 1},
                                                   {"FILTER", problem_.filter},
                                                   {"BY_TMA", shape.by_tma ? 1 : 0}});
    if (shape.by_tma) UseTensorMaps(session_, program, 1);
    if (!by_value) program.defines.emplace_back("WEIGHTS_IN_BUFFER", 1);
    return session_.Kernel(program, "convolve");
  }

  // Returns the input's tensor map, which treats the channels as one tall matrix. The TMA copies
  // one tile's input at a time, with its rows rounded up to 16 bytes.
  std::vector<std::byte> MapOfInput(const ConvShape& shape) const {
    return MakeTensorMaps(session_,
                          {{.buffer = in_.device,
                            .element_bytes = sizeof(float),
                            .columns = problem_.Pitch(),
                            .rows = problem_.channels * problem_.InputRows(),
                            .box_columns = RoundUp(shape.columns + problem_.filter - 1, 4),
                            .box_rows = shape.rows + problem_.filter - 1}});
  }

  bool TakesWeightsByValue(const ConvShape& shape) const {
    const size_t bytes = weights_.size() * sizeof(float);
    const auto room = session_.device().Query<size_t>(CL_DEVICE_MAX_PARAMETER_SIZE);
    if (kOtherArgumentBytes + bytes > room) return false;
    // Mesa 22 reports enough room for arguments, but rejects a struct like this one.
    const cl::Kernel kernel = KernelOf(shape, true);
    return clSetKernelArg(kernel(), kWeightsArgument, bytes, weights_.data()) !=
           CL_INVALID_ARG_SIZE;
  }

  Session& session_;
  ConvProblem problem_;
  std::vector<float> weights_;
  Input in_;
  OutputPtr out_;
};

class Conv : public DeviceBenchmark {
 protected:
  Conv() {
    SizeAtMost(32768);
    InOverview("/tuned/size:{size}/filter:5/channels:1$", "4096", "1024");
  }
};

void ConvProblems(Benchmark* cases) {
  cases->ArgNames({"size", "filter", "channels"});
  AfterFlags([cases](const Settings& settings) {
    for (const int64_t size : settings.Sizes({1024, 4096})) {
      cases->ArgsProduct({{size}, {3, 5, 7, 9}, {1, 3}});
    }
  });
}

ConvProblem ProblemOf(const benchmark::State& state) {
  const auto argument = [&](size_t index) { return static_cast<uint64_t>(state.range(index)); };
  return {.size = argument(0), .filter = argument(1), .channels = argument(2)};
}

BENCHMARK_DEFINE_F(Conv, Naive)(benchmark::State& state) {
  const Convolution conv(session(), ProblemOf(state));
  Measure(state, conv.By(kLowerConvRungs.at("naive")));
}
BENCHMARK_REGISTER_F(Conv, Naive)->Name("conv/naive")->Apply(ConvProblems)->UseManualTime();

BENCHMARK_DEFINE_F(Conv, Unrolled)(benchmark::State& state) {
  const Convolution conv(session(), ProblemOf(state));
  Measure(state, conv.By(kLowerConvRungs.at("unrolled")));
}
BENCHMARK_REGISTER_F(Conv, Unrolled)->Name("conv/unrolled")->Apply(ConvProblems)->UseManualTime();

BENCHMARK_DEFINE_F(Conv, Vector)(benchmark::State& state) {
  const Convolution conv(session(), ProblemOf(state));
  Measure(state, conv.By(kLowerConvRungs.at("vector")));
}
BENCHMARK_REGISTER_F(Conv, Vector)->Name("conv/vector")->Apply(ConvProblems)->UseManualTime();

BENCHMARK_DEFINE_F(Conv, Tiled)(benchmark::State& state) {
  const Convolution conv(session(), ProblemOf(state));
  Measure(state, conv.By(kLowerConvRungs.at("tiled")));
}
BENCHMARK_REGISTER_F(Conv, Tiled)->Name("conv/tiled")->Apply(ConvProblems)->UseManualTime();

class TunedConv : public Conv {
 protected:
  TunedConv() {
    std::vector<std::string> blocks = BlocksForAnyDriver();
    blocks.push_back(kTmaBlock);
    TunedOver({{.name = "block", .on_gpu = blocks, .on_cpu = kCpuConvBlocks}});
  }
};

BENCHMARK_DEFINE_F(TunedConv, BestBlock)(benchmark::State& state) {
  const ConvProblem problem = ProblemOf(state);
  const Convolution conv(session(), problem);
  Measure(state, {{"block", BlocksToTry(session(), problem)}}, [&](const Trial& trial) {
    const std::string& block = trial.variant["block"];
    if (kLowerConvRungs.contains(block)) return conv.By(kLowerConvRungs.at(block));
    ConvShape shape = BlockShape(device(), block);
    shape.defines.insert(
        shape.defines.end(),
        {{"SIZE", problem.size}, {"PITCH", problem.Pitch()}, InlinePtxDefine(session())});
    return conv.By(shape);
  });
}
BENCHMARK_REGISTER_F(TunedConv, BestBlock)
    ->Name("conv/tuned")
    ->Apply(ConvProblems)
    ->UseManualTime();

}  // namespace
}  // namespace clgauge
