// Cases as a user writes them, right and wrong, for test_own_checks.py and test_sizes.py.
#include <clgauge/clgauge.h>

#include <cmath>
#include <limits>

namespace clgauge {
namespace {

constexpr KernelFile kOwnKernels{"own_cases.cl", R"(
// Copies all but the elements from `gap` to `gap_end`, 16 bits at a time.
kernel void copy(global ushort* out, global const ushort* in, const uint gap, const uint gap_end) {
  const size_t i = get_global_id(0);
  if (i < gap || i >= gap_end) out[i] = in[i];
}

// Like a GPU, it gives one NaN for all.
kernel void scale(global float* out, global const float* in, const float factor) {
  const size_t i = get_global_id(0);
  out[i] = isnan(in[i]) ? NAN : factor * in[i];
}
)"};

constexpr size_t kCount = 1024;
constexpr Work kOwnWork{.unit = Unit::kItem, .per_sample = kCount};

// The usual check, which a NaN passes.
template <typename T>
Verifier WithinOneOf(T wanted) {
  return {[wanted](uint64_t /*offset*/, std::span<const std::byte> part) {
    for (const T found : ElementsOf<T>(part)) {
      if (std::abs(found - wanted) > 1) throw WrongOutput("too far");
    }
  }};
}

Verifier AcceptingAnything() {
  return {[](uint64_t /*offset*/, std::span<const std::byte> /*part*/) {}};
}

class Own : public DeviceBenchmark {
 protected:
  template <typename... Arguments>
  static cl::Event Enqueue(const cl::Program& program, const char* name, size_t items,
                           const Buffer& out, const Buffer& in, Arguments... arguments) {
    cl::CommandQueue queue = session().queue();
    return cl::KernelFunctor<cl::Buffer, cl::Buffer, Arguments...>(program, name)(
        cl::EnqueueArgs(queue, items), out.handle, in.handle, arguments...);
  }

  // Writes `value` to every element but the last few, whose number is the case's argument.
  template <typename T>
  void Filling(benchmark::State& state, T value, const Verifier& verifier) {
    const cl::Program program = PlainProgram(session(), kOwnKernels);
    const Buffer in = Upload(session(), std::vector{value}, kCount);
    const OutputPtr out = MakeOutput(session(), in.bytes, verifier);
    const cl_uint items = KernelCount(in.bytes / 2);
    // The very last element is written unless none is, so that one half is the low one of a word.
    const cl_uint unwritten = KernelCount(state.range(0) * sizeof(T) / 2);
    const cl_uint gap_end = unwritten == items ? items : items - sizeof(T) / 2;
    Measure(state, EnqueuedWorkload(session(), kOwnWork, {.output = out}, [&] {
              return Events{
                  Enqueue(program, "copy", items, out->buffer(), in, gap_end - unwritten, gap_end)};
            }));
  }

  // The result's last bits differ in each launch. The launch that the case's argument counts, if
  // any, leaves out one element.
  void Varying(benchmark::State& state, const Verifier& verifier) {
    const cl::Program program = PlainProgram(session(), kOwnKernels);
    const Input in = MakeInput(session(), {5}, kCount);
    const OutputPtr out = MakeOutput(session(), in.device.bytes, verifier);
    int launches = 0;
    Measure(state, EnqueuedWorkload(session(), kOwnWork, {.output = out, .inputs = {in}}, [&] {
              const size_t items = ++launches == state.range(0) ? kCount - 1 : kCount;
              const float factor = 1 + 1e-6F * static_cast<float>(launches % 7);
              return Events{Enqueue(program, "scale", items, out->buffer(), in.device, factor)};
            }));
  }
};

#define FILLING_BENCHMARK(name, value, verifier)                                               \
  BENCHMARK_DEFINE_F(Own, name)(benchmark::State & state) { Filling(state, value, verifier); } \
  BENCHMARK_REGISTER_F(Own, name)                                                              \
      ->Name("fill/" #name)                                                                    \
      ->ArgName("unwritten")                                                                   \
      ->ArgsProduct({{0, 1, kCount}})                                                          \
      ->UseManualTime()

constexpr float kOwnNan = std::numeric_limits<float>::quiet_NaN();

FILLING_BENCHMARK(Float, 5.0F, WithinOneOf(5.0F));
FILLING_BENCHMARK(Double, 5.0, WithinOneOf(5.0));
FILLING_BENCHMARK(Half, cl_half{0x4500}, AcceptingAnything());
FILLING_BENCHMARK(FirstPoison, kPoison, AcceptingAnything());
FILLING_BENCHMARK(SecondPoison, kSecondPoison, AcceptingAnything());
FILLING_BENCHMARK(NearDouble, 5.0, Near<double>({5.1}, 0.1, 0));
FILLING_BENCHMARK(NearNan, kOwnNan, Near<float>({kOwnNan}, 0, 0));

// The second kernel writes all of the output, but from scratch space that the first left poisoned.
BENCHMARK_DEFINE_F(Own, Scratch)(benchmark::State& state) {
  const cl::Program program = PlainProgram(session(), kOwnKernels);
  const Buffer in = Upload(session(), std::vector{5.0F}, kCount);
  const OutputPtr scratch = MakeScratch(session(), in.bytes);
  const OutputPtr out = MakeOutput(session(), in.bytes, AcceptingAnything());
  Measure(state, EnqueuedWorkload(session(), kOwnWork, {.output = out, .scratch = {scratch}}, [&] {
            return Events{
                Enqueue(program, "scale", kCount - state.range(0), scratch->buffer(), in, 1.0F),
                Enqueue(program, "scale", kCount, out->buffer(), scratch->buffer(), 1.0F)};
          }));
}
BENCHMARK_REGISTER_F(Own, Scratch)
    ->Name("fill/Scratch")
    ->ArgName("unwritten")
    ->ArgsProduct({{0, 1}})
    ->UseManualTime();

BENCHMARK_DEFINE_F(Own, Near)(benchmark::State& state) {
  Varying(state, Near<float>({5}, 1e-5, 0));
}
BENCHMARK_REGISTER_F(Own, Near)
    ->Name("varying/near")
    ->ArgName("lossy_launch")
    ->DenseRange(0, 5)
    ->UseManualTime();

BENCHMARK_DEFINE_F(Own, OwnVerifier)(benchmark::State& state) { Varying(state, WithinOneOf(5.0F)); }
BENCHMARK_REGISTER_F(Own, OwnVerifier)->Name("varying/own")->Arg(0)->UseManualTime();

BENCHMARK_DEFINE_F(Own, NoVerifier)(benchmark::State& state) { Varying(state, {}); }
BENCHMARK_REGISTER_F(Own, NoVerifier)->Name("unverified")->Arg(0)->UseManualTime();

// These report `settings().size` as their work, or 1 if it is unset.
class Sized : public DeviceBenchmark {
 public:
  Sized() { SizeAtMost(kMiB); }

 protected:
  void BenchmarkCase(benchmark::State& state) override {
    ForgetEarlierCases();
    Measure(state, {.work = {.per_sample = settings().size.value_or(1)},
                    .timings = Timings{.nanoseconds = {1}, .host_nanoseconds = {1}}});
  }
};

#define SIZED_BENCHMARK(name)                                                                \
  BENCHMARK_DEFINE_F(Sized, name)(benchmark::State & state) { Sized::BenchmarkCase(state); } \
  BENCHMARK_REGISTER_F(Sized, name)->Name("sized/" #name)->UseManualTime()

SIZED_BENCHMARK(Unnamed);
SIZED_BENCHMARK(Usual)->Apply(UsualSizes<64>);
SIZED_BENCHMARK(Fixed)->Arg(7);

}  // namespace
}  // namespace clgauge
