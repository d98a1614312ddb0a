// How long one load from global memory takes.
#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <random>

#include "bench/latency/program.h"
#include "bench/shared/working_sets.h"
#include "support/measure/device_benchmark.h"

namespace clgauge {
namespace {

// Measures load latency by pointer chasing: one work-item follows a ring of links, in random order,
// through the working set. Each sample continues from where the last one stopped, because a path
// that was walked again would be in the cache, whatever the size of the working set.
class Chase {
 public:
  Chase(Session& session, uint64_t bytes) : session_(session), cycle_(bytes / kNodeBytes) {
    session.memory().Require({.device = bytes, .host = bytes, .largest_buffer = bytes});
    for (size_t node = 0; node < cycle_.size(); ++node) {
      cycle_[node] = KernelCount(node * kNodeBytes / sizeof(uint32_t));
    }
    std::shuffle(cycle_.begin(), cycle_.end(), std::mt19937_64(session.settings().seed));
    const HostBuffer links = AllocateHost(session, bytes);
    for (size_t i = 0; i < cycle_.size(); ++i) {
      reinterpret_cast<uint32_t*>(links.data())[cycle_[i]] = cycle_[(i + 1) % cycle_.size()];
    }
    next_ = Allocate(session, bytes);
    WriteRepeating(session, next_, {links.data(), links.bytes});
    kernel_.setArg(0, out_.handle);
    kernel_.setArg(1, next_.handle);
  }

  Workload WorkloadAt(uint64_t scale) {
    const cl_uint hops = KernelCount(std::min(scale * 64, kMostHops) + 1);
    kernel_.setArg(3, hops);
    return {.work = {.per_sample = hops, .per_iteration = 1, .in_cycles = true},
            .reset =
                [this] {
                  WriteRepeating(session_, out_, std::as_bytes(std::span(kUnwritten)));
                  kernel_.setArg(2, cycle_[position_]);
                  Revisit();
                },
            .launch =
                [this] {
                  Events events(1);
                  session_.queue().enqueueNDRangeKernel(kernel_, cl::NullRange, 1, 1, nullptr,
                                                        events.data());
                  return events;
                },
            .check = [this, hops](Check /*always in full*/) { Follow(hops); },
            .can_grow = hops < kMostHops};
  }

 private:
  // A GPU's cache line, or the pair of lines that a CPU fetches together.
  static constexpr uint64_t kNodeBytes = 128;
  static constexpr uint64_t kMostHops = 64 * kMostLoopTrips;
  static constexpr uint64_t kLargestRevisited = 64 * kMiB;
  using EndAndSum = std::array<uint32_t, 2>;
  static constexpr EndAndSum kUnwritten = {kPoison, kPoison};

  void PrepareRevisits() {
    revisit_kernel_ = session_.Kernel(LatencyProgram(), "revisit");
    const bool on_cpu = session_.device().IsCpu();
    const uint64_t groups = on_cpu ? session_.device().compute_units : 1;
    const size_t items = session_.GroupSize(revisit_kernel_, on_cpu ? 1 : 1024);
    revisit_.emplace(
        revisit_kernel_, groups, items, Allocate(session_, groups * items * sizeof(uint32_t)),
        next_, Upload(session_, cycle_, 2 * cycle_.size()), KernelCount(cycle_.size()), cl_uint{0});
    revisit_->Pace(session_);
  }

  // Warms the caches before a sample. A ring that starts out of the cache can stay out: a lap at
  // memory latency takes so long that the cache's other users evict the nodes before the next lap.
  // A CPU always has such users, and so does a shared GPU, such as one that drives a desktop.
  //
  // On those devices, a kernel first goes round the ring quickly, in the chase's order. That leaves
  // in the caches what an undisturbed previous lap would have left. On a CPU every core does this,
  // since the chase may run on any of them.
  void Revisit() {
    const bool has_other_users = session_.device().IsCpu() || session_.audit().is_shared();
    if (!has_other_users || next_.bytes > kLargestRevisited) return;
    if (!revisit_) PrepareRevisits();
    revisit_kernel_.setArg(5, KernelCount(position_));
    Events events;
    revisit_->Enqueue(session_.queue(), events);
    Await(events);
  }

  void Follow(uint64_t hops) {
    EndAndSum expected{};
    for (uint64_t hop = 0; hop < hops; ++hop) {
      if (++position_ == cycle_.size()) position_ = 0;
      expected = {cycle_[position_], expected[1] + cycle_[position_]};
    }
    EndAndSum actual = kUnwritten;
    session_.queue().enqueueReadBuffer(out_.handle, CL_TRUE, 0, sizeof actual, actual.data());
    ExpectEqual<uint32_t>(actual, expected.data(), 0);
  }

  Session& session_;
  std::vector<uint32_t> cycle_;
  size_t position_ = 0;
  cl::Kernel kernel_ = session_.Kernel(LatencyProgram(), "chase");
  Buffer out_ = Allocate(session_, sizeof(EndAndSum));
  Buffer next_;
  cl::Kernel revisit_kernel_;
  std::optional<Pass> revisit_;
};

class MemoryLatency : public WorkingSetSweep {
 protected:
  MemoryLatency() { Reporting({"cycles"}); }
};

BENCHMARK_DEFINE_F(MemoryLatency, Chase)(benchmark::State& state) {
  Chase chase(session(), state.range(0));
  Measure(state, [&](const Trial& trial) { return chase.WorkloadAt(trial.scale); });
}
BENCHMARK_REGISTER_F(MemoryLatency, Chase)
    ->Name("latency/memory")
    ->Apply(WorkingSets)
    ->UseManualTime();

}  // namespace
}  // namespace clgauge
