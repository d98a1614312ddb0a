#include "support/workbench/build_pool.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "support/measure/clocks.h"
#include "support/system/memory.h"
#include "support/system/units.h"
#include "support/system/usage_error.h"

namespace clgauge::drive {
namespace {

constexpr uint64_t kMostBuilders = 16;
constexpr uint64_t kBytesForBuilder =
    kGiB;                                   // A context and a compiler, on the host and the device.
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
    DriveSettings settings = model_.settings();
    settings.plans_for_trial = true;
    settings.sampling.clock_ramp_seconds = 0;  // The tuner has the main worker raise the clock.
    builders_.push_back(
        {std::make_unique<WorkerClient>(model_.device(), settings, model_.sources())});
  }
  std::vector<Built> results(subjects.size());
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> threads;
  for (Builder& builder : builders_) {
    if (threads.size() == subjects.size()) break;
    if (builder.builds >= kBuildsInOneProcess || !builder.driver->HasWorker()) {
      builder.builds = 0;
      builder.driver->StartWorker();  // Here, since a worker dies with the thread that started it.
    }
    builder.driver->OnWait([] {});
    threads.push_back(std::async(std::launch::async, [&, &builder = builder] {
      for (size_t i = 0; builder.driver->HasWorker() && (i = next++) < subjects.size();) {
        results[i] = BuildOne(*builder.driver, subjects[i]);
        ++builder.builds;
      }
    }));
  }
  for (std::future<void>& thread : threads) {
    while (thread.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
      if (!go_on()) next = subjects.size();
    }
    thread.get();
  }
  return results;
}

}  // namespace clgauge::drive
