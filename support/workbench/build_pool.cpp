#include "support/workbench/build_pool.h"

#include <algorithm>
#include <thread>

#include "support/measure/clocks.h"
#include "support/system/memory.h"
#include "support/system/process_pool.h"
#include "support/system/units.h"
#include "support/system/usage_error.h"

namespace clgauge::drive {
namespace {

constexpr uint64_t kMostBuilders = 16;
// For a context and a compiler, on the host and on the device.
constexpr uint64_t kBytesForBuilder = kGiB;
constexpr size_t kBuildsInOneProcess = 64;  // Drivers keep some memory for each program.

Built BuildOne(WorkerClient& driver, const Subject& subject) {
  const Stopwatch watch;
  Built built{&driver};
  try {
    built.plan = driver.Plan(subject);
  } catch (const UsageError& error) {
    built.plan = {.outcome = KernelOutcome::kInvalidParams, .message = error.what()};
  }
  built.seconds = watch.Seconds();
  return built;
}

}  // namespace

BuildPool::BuildPool(const WorkerClient& model) : model_(model) {
  const uint64_t memory = std::min(model.device().global_memory, AvailableHostMemory());
  const uint64_t fitting =
      std::min<uint64_t>(std::thread::hardware_concurrency(), memory / 2 / kBytesForBuilder);
  width_ = std::clamp<uint64_t>(fitting, 1, kMostBuilders);
}

std::vector<Built> BuildPool::Build(const std::vector<Subject>& subjects,
                                    const std::function<bool()>& go_on) {
  while (builders_.size() < std::min(width_, subjects.size())) {
    KernelSettings settings = model_.settings();
    settings.plans_for_trial = true;
    settings.sampling.clock_ramp_seconds = 0;  // The tuner has the main worker raise the clock.
    builders_.push_back(
        {std::make_unique<WorkerClient>(model_.device(), settings, model_.sources())});
  }
  std::vector<ChildProcess*> workers;
  for (Builder& builder : builders_) {
    if (workers.size() == subjects.size()) break;
    if (builder.builds >= kBuildsInOneProcess || !builder.driver->worker().IsRunning()) {
      builder.builds = 0;
      builder.driver->StartWorker();  // Here, since a worker dies with the thread that started it.
    }
    builder.driver->OnWait([] {});
    workers.push_back(&builder.driver->worker());
  }
  std::vector<Built> results(subjects.size());
  const auto build = [&](size_t worker, size_t i) {
    results[i] = BuildOne(*builders_[worker].driver, subjects[i]);
    ++builders_[worker].builds;
  };
  RunInPool(workers, {.job_count = subjects.size(), .run = build, .go_on = go_on});
  return results;
}

}  // namespace clgauge::drive
