// Plain benchmarks beside device ones, for test_library.py. MISBEHAVE names one that goes wrong.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <stdexcept>
#include <thread>

#include "support/measure/device_benchmark.h"
#include "support/system/process.h"

namespace clgauge {
namespace {

bool Misbehaves(const char* name) { return EnvironmentValue("MISBEHAVE") == name; }

void Plain(benchmark::State& state) {
  if (Misbehaves("plain_error")) state.SkipWithError("no input");
  if (Misbehaves("plain_crash") && state.range(0) == 16) std::abort();
  if (Misbehaves("plain_throws") && state.range(0) == 16) throw std::runtime_error("boom");
  while (state.KeepRunning()) benchmark::ClobberMemory();
  state.SetItemsProcessed(state.iterations());
  state.SetComplexityN(state.range(0));
  state.counters["width"] = static_cast<double>(state.range(0));
}
BENCHMARK(Plain)
    ->Arg(8)
    ->Arg(16)
    ->Arg(32)
    ->Unit(benchmark::kMicrosecond)
    ->Complexity(Misbehaves("plain_error") ? benchmark::oNone : benchmark::oN);

// Stands for a buffer that a case leaves for the next, and that the driver fails to free.
struct Leftover {
  ~Leftover() {
    if (Misbehaves("crashes_at_end")) std::abort();
    while (Misbehaves("hangs_at_end")) std::this_thread::sleep_for(std::chrono::seconds(1));
  }
};

// Gives its own timings, so that the figures are known: 1, 2 and 6 us for each unit of n, in turn.
class Known : public DeviceBenchmark {
 protected:
  Workload NextWorkload(int64_t n) {
    const int call = calls_[n]++;
    if (Misbehaves("first_fails") && call == 0) throw WrongOutput("the first");
    if (Misbehaves("second_fails") && call == 1) throw WrongOutput("the second");
    if (Misbehaves("second_skips") && call == 1) throw Skip(SkipKind::kMemory, "the second");
    if (Misbehaves("second_crashes") && call == 1 && n == 1) std::abort();
    const double ns = 1000.0 * static_cast<double>(n) * (call == 0 ? 1 : call == 1 ? 2 : 6);
    return {.work = {.unit = Unit::kFlop, .per_sample = 1000},
            .check = [](Check /*check*/) {},
            .timings = Timings{.nanoseconds = {ns}, .host_nanoseconds = {ns + 500}}};
  }

 private:
  std::map<int64_t, int> calls_;
};

BENCHMARK_DEFINE_F(Known, Sizes)(benchmark::State& state) {
  session().reuse_cache().Of<Leftover>();
  Measure(state, NextWorkload(state.range(0)));
  if (Misbehaves("counter_named_clock")) state.counters["clock"] = 7;
  state.SetItemsProcessed(state.iterations() * 3);
  state.SetComplexityN(state.range(0));
}
BENCHMARK_REGISTER_F(Known, Sizes)
    ->Name("known")
    ->ArgName("n")
    ->Arg(1)
    ->Arg(2)
    ->Complexity(Misbehaves("fit") ? benchmark::oN : benchmark::oNone)
    ->UseManualTime();

BENCHMARK_DEFINE_F(Known, OwnLoop)(benchmark::State& state) {
  if (Misbehaves("no_loop")) return;
  if (Misbehaves("throws_int")) throw 7;
  while (state.KeepRunning()) {
    if (Misbehaves("loop_throws")) throw std::runtime_error("from the loop");
    state.SetIterationTime(0.25);
  }
  state.counters["units"] = device().compute_units;
}
BENCHMARK_REGISTER_F(Known, OwnLoop)->Name("own_loop")->UseManualTime();

}  // namespace
}  // namespace clgauge
