#include "bench/shared/chains.h"

#include <algorithm>
#include <bit>

#include "bench/shared/growth.h"
#include "support/measure/kernel_workload.h"
#include "support/system/units.h"

namespace clgauge {
namespace {

constexpr uint32_t kChainPeriod = 1021;  // Work-items after which the inputs repeat.
constexpr uint32_t kFold = 0x9E3779B1;
constexpr uint32_t kLaneFold = 0x85EBCA6B;

// Calibrated trip counts are 5 above a multiple of 64. Little is left for the slow remainder loop,
// and neither half of such a count is a multiple of an 8-bit recurrence's period.
constexpr uint64_t kTripStep = 64;
constexpr uint64_t kTripExcess = 5;
constexpr uint64_t kUsualTrips = 63 * kTripStep + kTripExcess;

bool IsHalf(const Chains& chains) { return chains.arithmetic.type == "half"; }
unsigned MultiplyAddsInTrip(const Chains& chains) {
  return chains.count * chains.width * (chains.step == Step::kCount ? 1 : 2);
}

// Enough to hide the loop's own instructions on a GPU. Slower types need less, and build sooner.
unsigned MultiplyAddsInLoopBody(const Chains& chains) {
  return chains.arithmetic.is_float && chains.arithmetic.bits <= 32 ? 512 : 128;
}

const char* StepName(Step step) {
  if (step == Step::kCount) return "count";
  if (step == Step::kSquare) return "square";
  return step == Step::kProduct ? "product" : "shear";
}

struct ChainLaunch {
  uint64_t groups = 0;
  uint64_t trips = 0;
  uint64_t chunk = 0;  // Most trips in one launch. Each launch starts its chains afresh.
  bool can_grow = false;
};

ChainLaunch SizeLaunch(const Session& session, const Chains& chains, size_t group_size,
                       uint64_t scale) {
  const Settings& settings = session.settings();
  ChainLaunch launch{.chunk = settings.chunk_iters};
  if (IsHalf(chains)) {  // Whole numbers are exact up to 2,048.
    launch.chunk =
        std::min(launch.chunk, (chains.step == Step::kCount ? 31 : 15) * kTripStep + kTripExcess);
  }
  uint64_t wave_count = scale;
  if (settings.iters) {
    launch.trips = *settings.iters;
  } else {
    const uint64_t most = std::min(launch.chunk, kUsualTrips);
    launch.trips = std::min(most, scale * kTripStep + kTripExcess);
    launch.can_grow = launch.trips < most;
    wave_count = DivideUp(scale * kTripStep, most);
  }
  if (settings.work_items) {
    launch.groups = DivideUp(*settings.work_items, group_size);
  } else {
    const Waves waves = WavesOf(session.device(), wave_count, group_size);
    launch.groups = waves.groups;
    launch.can_grow = launch.can_grow || waves.can_grow;
  }
  return launch;
}

// The word that one launch of `trips` folds in, for each work-item of a period.
std::vector<uint32_t> FoldedWords(const Chains& chains, const Recurrence& recurrence,
                                  uint64_t trips) {
  const Endpoints ends = Advance(recurrence, trips);
  const Arithmetic& arithmetic = chains.arithmetic;
  const auto word_of = [&](uint64_t value) {
    if (arithmetic.is_float) return static_cast<uint32_t>(value);
    if (arithmetic.bits == 64) return static_cast<uint32_t>(value ^ (value >> 32));
    return static_cast<uint32_t>(value & ((uint64_t{1} << arithmetic.bits) - 1));
  };
  std::vector<uint32_t> words(kChainPeriod, static_cast<uint32_t>(trips));
  for (size_t item = 0; item < kChainPeriod; ++item) {
    for (size_t lane = 0; lane < chains.width; ++lane) {
      uint32_t folded = 0;
      for (size_t chain = 0; chain < chains.count; ++chain) {
        const size_t start = item + chain * chains.width + lane;
        folded = folded * kFold + word_of(ends.x[start]);
        if (chains.step != Step::kCount) folded = folded * kFold + word_of(ends.y[start]);
      }
      words[item] = words[item] * kLaneFold + folded;
    }
  }
  return words;
}

struct Chunks {
  uint64_t trips;
  uint64_t times;
};

std::vector<uint32_t> ExpectedWords(const Chains& chains, const Recurrence& recurrence,
                                    const std::vector<Chunks>& schedule) {
  std::vector<uint32_t> expected(kChainPeriod, kPoison);
  for (const Chunks& chunks : schedule) {
    const std::vector<uint32_t> words = FoldedWords(chains, recurrence, chunks.trips);
    for (uint64_t time = 0; time < chunks.times; ++time) {
      for (size_t item = 0; item < kChainPeriod; ++item) {
        expected[item] = expected[item] * kFold + words[item];
      }
    }
  }
  return expected;
}

size_t ChainGroupSize(const Session& session, const cl::Kernel& kernel) {
  const std::optional<uint64_t>& given = session.settings().local_size;
  if (!given) return session.GroupSize(kernel, session.device().IsCpu() ? 16 : 256);
  session.RequireGroupSize(kernel, *given);
  return *given;
}

}  // namespace

cl_int2 Coefficient(const Chains& chains, int32_t value) {
  const int32_t bits =
      chains.arithmetic.is_float ? std::bit_cast<int32_t>(static_cast<float>(value)) : value;
  return {{bits, bits}};
}

ProgramSpec ChainsProgram(const Device& device, const Chains& chains) {
  // A CPU counts trips on other units than it multiplies on, and pays for unrolling in build time.
  const unsigned unroll =
      device.IsCpu()
          ? 1
          : std::bit_floor(std::clamp<unsigned>(
                MultiplyAddsInLoopBody(chains) / MultiplyAddsInTrip(chains), 1, kTripStep));
  return {chains.file,
          {{"T", chains.arithmetic.type},
           {"BITS", chains.arithmetic.bits},
           {"IS_FLOAT", chains.arithmetic.is_float ? 1 : 0},
           {"WIDTH", chains.width},
           {"CHAINS", chains.count},
           {"UNROLL", unroll},
           {std::string("STEP_") + StepName(chains.step), 1},
           {"SPELL_" + chains.spelling, 1},
           {"PERIOD", kChainPeriod},
           {"FOLD", fmt::format("{}u", kFold)},
           {"LANE_FOLD", fmt::format("{}u", kLaneFold)}},
          chains.options,
          chains.preamble};
}

std::vector<uint32_t> ChainsAnswer(const Chains& chains, const Recurrence& recurrence,
                                   uint64_t trips) {
  return ExpectedWords(chains, recurrence, {{trips, 1}});
}

Recurrence RandomStarts(Session& session, const Chains& chains) {
  return RandomRecurrence(session, chains.step, kChainPeriod + chains.count * chains.width,
                          IsHalf(chains) ? 1 : 3);
}

Workload ChainsWorkload(Session& session, const Chains& chains, uint64_t scale) {
  const ProgramSpec program = ChainsProgram(session.device(), chains);
  const size_t group_size = ChainGroupSize(session, session.Kernel(program, "chains"));
  const ChainLaunch size = SizeLaunch(session, chains, group_size, scale);
  std::vector<Chunks> schedule = {{size.chunk, size.trips / size.chunk},
                                  {size.trips % size.chunk, 1}};
  std::erase_if(schedule, [](const Chunks& chunks) { return chunks.trips * chunks.times == 0; });

  const Recurrence recurrence = RandomStarts(session, chains);
  const Buffer x = Upload(session, recurrence.x);
  const Buffer y = Upload(session, recurrence.y);
  const uint64_t items = size.groups * group_size;
  Launch launch{.output = MakeOutput(session, items * sizeof(uint32_t), RepeatsOf([=] {
                                       return ExpectedWords(chains, recurrence, schedule);
                                     })),
                .can_grow = size.can_grow};
  for (const Chunks& chunks : schedule) {
    launch.passes
        .emplace_back(session.Kernel(program, "chains"), size.groups, group_size,
                      launch.output->buffer(), x, y, Coefficient(chains, recurrence.a),
                      Coefficient(chains, recurrence.b), KernelCount(chunks.trips))
        .Repeat(chunks.times);
  }
  const unsigned operations = chains.step == Step::kDot ? 8 : 2;
  const Work work{
      .unit = chains.arithmetic.is_float ? Unit::kFlop : Unit::kIop,
      .per_sample = Product({items, size.trips, MultiplyAddsInTrip(chains), operations}),
      .per_iteration = kBillion,
      .theoretical_rate = chains.theoretical_rate};
  return KernelWorkload(session, work, std::move(launch));
}

}  // namespace clgauge
