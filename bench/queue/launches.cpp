// How many launches one host thread gets through in a second, when it waits only after the last.
#include <algorithm>
#include <deque>
#include <vector>

#include "bench/queue/queue.h"
#include "bench/shared/route.h"
#include "support/measure/device_benchmark.h"

namespace clgauge {
namespace {

// A stream of tiny launches, spread over one or more queues. The launches rotate among several
// kernel objects, each with its own output buffer and always on the same queue. One buffer would
// not do: two queues may not write a buffer at once, and a driver may serialise launches that share
// a buffer.
class LaunchStream {
 public:
  static constexpr int kKernels = 8;

  // `queues` divides kKernels.
  LaunchStream(Session& session, int64_t queues, cl_command_queue_properties properties = 0)
      : session_(session) {
    while (std::ssize(queues_) < queues) queues_.emplace_back(UnprofiledQueue(session, properties));
  }

  Workload WorkloadAt(uint64_t scale) {
    const cl_uint turns = KernelCount(std::min(scale * kFewestTurns, kMostTurns));
    std::vector<cl::Kernel> kernels;
    std::vector<OutputPtr> outputs;
    for (const uint32_t token : session_.Random<uint32_t>(kKernels, 0, kPoison - kMostTurns)) {
      outputs.push_back(MakeOutput(
          session_, turns * sizeof(uint32_t),
          Each<uint32_t>([token](uint64_t slot) { return static_cast<uint32_t>(token + slot); })));
      kernels.push_back(session_.Kernel(QueueProgram(), "sign_in"));
      kernels.back().setArg(0, outputs.back()->buffer().handle);
      kernels.back().setArg(2, token);
    }
    return {
        .work = {.unit = Unit::kItem, .per_sample = uint64_t{turns} * kKernels, .per_iteration = 1},
        .launch = [this, kernels, turns]() mutable { return Launch(kernels, turns); },
        .check =
            [outputs](Check kind) {
              for (const OutputPtr& output : outputs) output->Inspect(kind);
            },
        .clock = Clock::kHost,
        .can_grow = turns < kMostTurns};
  }

 private:
  static constexpr uint64_t kFewestTurns = 8;
  static constexpr uint64_t kMostTurns = 1024;

  Events Launch(std::vector<cl::Kernel>& kernels, cl_uint turns) const {
    for (cl_uint turn = 0; turn < turns; ++turn) {
      for (size_t i = 0; i < kernels.size(); ++i) {
        kernels[i].setArg(1, turn);
        queues_[i % queues_.size()]->enqueueNDRangeKernel(kernels[i], cl::NullRange, 1, 1);
      }
    }
    // Flush every queue before the host waits for any. The host waits for markers, because in Mesa
    // 22 clFinish does not wait for commands that were flushed earlier.
    Events ends;
    for (const DrainedQueue& queue : queues_) {
      queue->enqueueMarkerWithWaitList(nullptr, &ends.emplace_back());
      queue->flush();
    }
    return ends;
  }

  Session& session_;
  std::deque<DrainedQueue> queues_;
};

class LaunchRate : public DeviceBenchmark {
 protected:
  LaunchRate() { InOverview("/queues:1$"); }
};

BENCHMARK_DEFINE_F(LaunchRate, InOrder)(benchmark::State& state) {
  LaunchStream stream(session(), state.range(0));
  Measure(state, [&](const Trial& trial) { return stream.WorkloadAt(trial.scale); });
}
BENCHMARK_REGISTER_F(LaunchRate, InOrder)
    ->Name("queue/launches")
    ->ArgName("queues")
    ->RangeMultiplier(2)
    ->Range(1, LaunchStream::kKernels)
    ->UseManualTime();

BENCHMARK_DEFINE_F(LaunchRate, OutOfOrder)(benchmark::State& state) {
  const auto offered = device().Query<cl_command_queue_properties>(CL_DEVICE_QUEUE_PROPERTIES);
  if ((offered.value_or(0) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0) {
    throw Skip(SkipKind::kUnsupported, "no out-of-order queue: the device does not offer one");
  }
  LaunchStream stream(session(), 1, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  Measure(state, [&](const Trial& trial) { return stream.WorkloadAt(trial.scale); });
}
BENCHMARK_REGISTER_F(LaunchRate, OutOfOrder)->Name("queue/launches/out_of_order")->UseManualTime();

}  // namespace
}  // namespace clgauge
