#include "bench/shared/specimens.h"

#include <type_traits>

#include "bench/shared/array_values.h"
#include "bench/shared/chains.h"
#include "bench/shared/payload.h"
#include "kernels/harness.cl.h"

namespace clgauge {
namespace {

constexpr cl_uint kSpecimenItems = 64;
constexpr cl_uint kSpecimenTrips = 69;
constexpr cl_uint kWhole = 0;  // As a kernel's SLICED.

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
OutputPtr Expecting(Session& session, const std::vector<T>& answer) {
  return MakeOutput(session, answer.size() * sizeof(T), Repeats(answer));
}

Specimen ChainsSpecimen(Session& session, const Chains& chains) {
  const Recurrence starts = RandomStarts(session, chains);
  std::vector<uint32_t> answer = ChainsAnswer(chains, starts, kSpecimenTrips);
  answer.resize(kSpecimenItems);
  const OutputPtr output = Expecting(session, answer);
  return {ChainsProgram(session.device(), chains), "chains", kSpecimenItems, output,
          Binding(kWhole, output->buffer(), Upload(session, starts.x), Upload(session, starts.y),
                  starts.a, starts.b, kSpecimenTrips)};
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
  return {TransferProgram(), "fill", 1, output,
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
          Binding(output->buffer(), kSpecimenTrips)};
}

}  // namespace

std::vector<Specimen> MakeSpecimens(Session& session) {
  std::vector<Specimen> specimens = {FillSpecimen(session), SpinSpecimen(session)};
  for (const Element& element : std::vector<Element>{
           {"char", 1, 16}, {"short", 2, 8}, {"int", 4, 2}, {"float", 4, 1}, {"float", 4, 4}}) {
    specimens.push_back(StreamSpecimen(session, element));
  }
  for (const Chains& chains :
       std::vector<Chains>{{.count = 8},
                           {.width = 2, .count = 4, .step = Step::kShear, .spelling = "mad"},
                           {.width = 4, .count = 2, .spelling = "fma"},
                           {.width = 16, .step = Step::kShear},
                           {.arithmetic = {"int", 32}, .count = 4, .spelling = "mad24"},
                           {.arithmetic = {"uint", 32}, .count = 4, .step = Step::kSquare},
                           {.arithmetic = {"uint", 32}, .width = 8, .step = Step::kProduct},
                           {.arithmetic = {"ushort", 16}, .width = 4, .step = Step::kSquare},
                           {.arithmetic = {"uchar", 8}, .count = 2, .step = Step::kProduct},
                           {.arithmetic = {"uchar", 8}, .width = 8, .step = Step::kSquare}}) {
    specimens.push_back(ChainsSpecimen(session, chains));
  }
  return specimens;
}

}  // namespace clgauge
