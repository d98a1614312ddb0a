#include "bench/compile/specimens.h"

#include <array>
#include <bit>
#include <numeric>
#include <type_traits>

#include "bench/shared/array_values.h"
#include "bench/shared/chains.h"
#include "kernels/conv.cl.h"
#include "kernels/harness.cl.h"
#include "kernels/latency.cl.h"
#include "kernels/matmul.cl.h"
#include "kernels/reduce.cl.h"
#include "kernels/stream.cl.h"
#include "kernels/transfer.cl.h"

namespace clgauge {
namespace {

constexpr cl_uint kSpecimenItems = 64;
constexpr cl_uint kSpecimenTrips = 69;
constexpr cl_uint kWhole = 0;  // The SLICED argument of a launch that is not cut up.

template <typename... Arguments>
std::function<void(cl::Kernel&)> Binding(const Arguments&... arguments) {
  return [arguments...](cl::Kernel& kernel) {
    cl_uint index = 0;
    const auto bind = [&]<typename T>(const T& argument) {
      if constexpr (std::is_same_v<T, Buffer>) {
        kernel.setArg(index++, argument.handle);
      } else {
        kernel.setArg(index++, argument);
      }
    };
    (bind(arguments), ...);
  };
}

template <typename T>
OutputPtr Expecting(Session& session, const std::vector<T>& answer, uint32_t fill = kPoison) {
  return MakeOutput(session, answer.size() * sizeof(T), Repeats(answer), fill);
}

Specimen ChainsSpecimen(Session& session, const Chains& chains) {
  const Recurrence starts = RandomStarts(session, chains);
  std::vector<uint32_t> answer = ChainsAnswer(chains, starts, {{kSpecimenTrips, 1}});
  answer.resize(kSpecimenItems);

  const OutputPtr output = Expecting(session, answer, kChainsFill);
  return {ChainsProgram(session.device(), chains), "chains", kSpecimenItems, output,
          Binding(kWhole, output->buffer(), Upload(session, starts.x), Upload(session, starts.y),
                  Coefficient(chains, starts.a), Coefficient(chains, starts.b), kSpecimenTrips)};
}

Specimen StreamSpecimen(Session& session, const Element& element) {
  const uint32_t seed = session.Random<uint32_t>(1, 0, UINT32_MAX).front();
  const OutputPtr output = Expecting(session, ArrayValues(element, kSpecimenItems, seed));
  return {ArrayProgram(element), "stream", kSpecimenItems, output,
          Binding(kWhole, output->buffer(), seed)};
}

Specimen FillSpecimen(Session& session) {
  const auto pattern = session.Random<uint32_t>(kSpecimenItems, 0, UINT32_MAX);
  const OutputPtr output = Expecting(session, pattern);
  return {{kernels::transfer, {{"PERIOD", 65537}, {"RUN", 16384}, {"TALLIES", kTallies}}},
          "fill",
          1,
          output,
          Binding(kWhole, output->buffer(), cl_uint{0}, kSpecimenItems, cl_uint{0},
                  Upload(session, pattern))};
}

Specimen SpinSpecimen(Session& session) {
  uint32_t x = kSpecimenTrips;
  uint32_t y = 1;
  for (cl_uint trip = 0; trip < kSpecimenTrips; ++trip) {
    x += y * y;
    y += x * x;
  }
  const OutputPtr output = Expecting(session, std::vector{y});
  return {{kernels::harness, {{"TALLIES", kTallies}}},
          "spin",
          1,
          output,
          Binding(output->buffer(), kSpecimenTrips, cl_uint{0})};
}

Specimen MatmulSpecimen(Session& session, const char* kernel, const std::vector<Define>& defines,
                        size_t items, size_t largest_group) {
  constexpr cl_uint kSide = 8;
  const std::vector<float> a = session.RandomNonZero(kSpecimenItems, 15);
  const std::vector<float> b = session.RandomNonZero(kSpecimenItems, 15);
  std::vector<float> c(kSpecimenItems);
  for (size_t i = 0; i < c.size(); ++i) {
    for (size_t k = 0; k < kSide; ++k) c[i] += a[i / kSide * kSide + k] * b[k * kSide + i % kSide];
  }
  const OutputPtr output = Expecting(session, c);
  return {{kernels::matmul, defines},
          kernel,
          items,
          output,
          Binding(kWhole, output->buffer(), Upload(session, a), Upload(session, b), kSide),
          largest_group};
}

// A specimen of a reduce kernel that adds atomically to a total. It runs one work-item.
Specimen ReduceSpecimen(Session& session, const char* kernel, const std::vector<Define>& defines) {
  const auto terms = session.Random<float>(kSpecimenItems, 1, 255);
  const OutputPtr total =
      MakeOutput(session, sizeof(float),
                 Repeats<float>({std::accumulate(terms.begin(), terms.end(), 0.0F)}), 0);
  return {{kernels::reduce, defines},
          kernel,
          1,
          total,
          Binding(kWhole, total->buffer(), Upload(session, terms), kSpecimenItems,
                  cl::Local(sizeof(float)))};
}

Specimen ConvSpecimen(Session& session) {
  constexpr cl_uint kSide = 8;
  constexpr cl_uint kFilter = 3;
  constexpr cl_uint kPitch = kSide + kFilter - 1;
  const std::vector<float> image = session.RandomNonZero(size_t{kPitch} * kPitch, 255);
  std::array<float, size_t{kFilter} * kFilter> weights{};
  std::iota(weights.begin(), weights.end(), 1.0F);
  std::vector<float> answer(kSpecimenItems);
  for (size_t i = 0; i < answer.size(); ++i) {
    for (size_t tap = 0; tap < weights.size(); ++tap) {
      answer[i] +=
          weights[tap] * image[(i / kSide + tap / kFilter) * kPitch + i % kSide + tap % kFilter];
    }
  }
  const OutputPtr output = Expecting(session, answer);
  const Buffer stored = Upload(session, std::vector{weights});
  return {{kernels::conv, {{"RUNG_unrolled", 1}, {"FILTER", kFilter}, {"WEIGHTS_IN_BUFFER", 1}}},
          "convolve",
          kSpecimenItems,
          output,
          Binding(kWhole, output->buffer(), Upload(session, image), kSide, kPitch, kFilter, stored,
                  stored)};
}

Specimen TriadSpecimen(Session& session) {
  constexpr float kFactor = 3;
  constexpr size_t kWidth = 4;
  const auto terms = session.Random<float>(kSpecimenItems * kWidth, 1, 255);
  std::vector<float> answer = terms;
  for (float& value : answer) value += kFactor * value;
  const OutputPtr output = Expecting(session, answer);
  return {
      {kernels::stream, {{"WIDTH", kWidth}, {"ROUNDS", 1}, {"UNROLL", 1}, {"STRIDE", 1}}},
      "stream_triad",
      kSpecimenItems,
      output,
      Binding(kWhole, output->buffer(), Upload(session, terms), Upload(session, terms), kFactor)};
}

Specimen ChaseSpecimen(Session& session) {
  const auto next = session.Random<uint32_t>(kSpecimenItems, 0, kSpecimenItems - 1);
  uint32_t at = 0;
  uint32_t sum = 0;
  for (cl_uint hop = 0; hop < kSpecimenTrips; ++hop) sum += at = next[at];
  const OutputPtr output = Expecting(session, std::vector{at, sum});
  return {{kernels::latency},
          "chase",
          1,
          output,
          Binding(output->buffer(), Upload(session, next), cl_uint{0}, kSpecimenTrips)};
}

}  // namespace

std::vector<Specimen> MakeSpecimens(Session& session) {
  std::vector<Specimen> specimens = {
      FillSpecimen(session),
      SpinSpecimen(session),
      ChaseSpecimen(session),
      TriadSpecimen(session),
      ConvSpecimen(session),
      StreamSpecimen(session, {"char", 1, 16}),
      StreamSpecimen(session, {"float", 4, 4}),
      MatmulSpecimen(session, "naive", {}, kSpecimenItems, 8),
      MatmulSpecimen(session, "tiled", {{"SIDE", 1}, {"BLOCK", 4}}, 4, 1),
      ReduceSpecimen(session, "atomic", {{"ATOMIC_SHARE", kSpecimenItems}}),
      ReduceSpecimen(session, "tuned", {{"WIDTH", 4}, {"UNROLL", 4}, {"ROUNDS", 4}})};
  for (const Chains& chains :
       std::vector<Chains>{{.count = 8},
                           {.width = 4, .count = 2, .step = Step::kShear, .spelling = "fma"},
                           {.arithmetic = {"int", 32}, .count = 4, .spelling = "mad24"},
                           {.arithmetic = {"uint", 32}, .width = 8, .step = Step::kProduct},
                           {.arithmetic = {"ushort", 16}, .width = 4, .step = Step::kSquare},
                           {.arithmetic = {"uchar", 8}, .count = 2, .step = Step::kProduct}}) {
    specimens.push_back(ChainsSpecimen(session, chains));
  }
  return specimens;
}

}  // namespace clgauge
