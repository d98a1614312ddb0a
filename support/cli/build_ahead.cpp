#include "support/cli/build_ahead.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <future>
#include <utility>

#include "support/cli/library.h"
#include "support/measure/runner.h"
#include "support/opencl/rival_drivers.h"
#include "support/system/log.h"
#include "support/system/memory.h"
#include "support/system/muted_errors.h"
#include "support/system/parallel.h"
#include "support/system/signals.h"
#include "support/system/text.h"
#include "support/system/units.h"
#include "support/system/worker_process.h"

namespace clgauge {
namespace {

// NVIDIA's driver makes contexts one at a time, 0.13 s each, so more builders are not always
// faster.
constexpr size_t kCasesForBuilder = 8;
constexpr size_t kMostBuilders = 10;
constexpr size_t kFewestProcessors =
    4;  // On two, preparing every case twice cost more than it saved.
// A case that needs more is not built ahead, but a smaller one usually has the same programs.
constexpr uint64_t kBuilderBufferBytes = 512 * kMiB;
constexpr uint64_t kBuilderBytes = kBuilderBufferBytes + kGiB;  // With a context and a compiler.
// The fixture's own program shows an empty cache at once. In a full one, a case may still be cold
// for trying a variant that it did not try before.
constexpr size_t kColdCasesForProof = 3;
constexpr size_t kBatchesForBuilder = 16;
constexpr std::chrono::duration<double> kPollInterval(0.02);

// Runs of neighbouring cases, each of which goes to the builder that takes it first.
class Batches {
 public:
  Batches(const std::vector<std::string>& cases, size_t builders) {
    const size_t length = DivideUp(cases.size(), builders * kBatchesForBuilder);
    for (size_t i = 0; i < cases.size(); ++i) {
      if (i % length == 0) batches_.emplace_back();
      batches_.back().cases.push_back(cases[i]);
    }
  }

  // Each builder begins in a different place, since neighbouring cases share programs.
  void Feed(WorkerProcess& builder, double start_share, double timeout_seconds) {
    const auto start = static_cast<size_t>(start_share * static_cast<double>(batches_.size()));
    for (size_t step = 0; step < batches_.size(); ++step) {
      Batch& batch = batches_[(start + step) % batches_.size()];
      if (batch.taken.exchange(true)) continue;
      builder.channel().Send(fmt::format("{}", fmt::join(batch.cases, "\n")));
      if (!Answers(builder, timeout_seconds)) return;
    }
  }

 private:
  struct Batch {
    std::vector<std::string> cases;
    std::atomic<bool> taken = false;
  };

  static bool Answers(const WorkerProcess& builder, double timeout_seconds) {
    for (const Stopwatch watch; watch.Seconds() < timeout_seconds && !builder.HasEnded();) {
      if (builder.channel().Wait(kPollInterval.count())) {
        return builder.channel().Receive().has_value();
      }
    }
    return false;
  }

  std::deque<Batch> batches_;
};

void RunBuilders(Session& session, std::vector<std::string> command,
                 const std::vector<std::string>& cases, size_t count) {
  command.front() = kBuilderFlag;
  command.insert(command.begin(), OwnExecutable());
  std::deque<WorkerProcess> builders;
  while (builders.size() < count) builders.emplace_back(command, /*own_group=*/false);

  Batches batches(cases, count);
  const std::future<void> feeding = std::async(std::launch::async, [&] {
    ForEachIndex(count, count, [&](size_t i) {
      batches.Feed(builders[i], static_cast<double>(i) / static_cast<double>(count),
                   session.settings().timeout_seconds);
      builders[i].Stop(0);
    });
  });
  while (feeding.wait_for(kPollInterval) != std::future_status::ready) session.Progress();
}

class SilentReporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

void BuildCases(Options options) {
  Settings& settings = options.settings;
  settings.only_builds = true;
  settings.clock_ramp_seconds = 0;  // The other builders would wait for the device meanwhile.
  settings.max_memory = std::min(kBuilderBufferBytes, settings.max_memory.value_or(UINT64_MAX));
  RegisterLateCases(settings);
  const Runner runner(Open(ChooseDevices(FindPlatforms(), options.devices).devices.front()),
                      settings, nullptr);
  SilentReporter reporter;
  const Channel channel = Channel::ToParent();
  while (const std::optional<std::string> cases = channel.Receive()) {
    RunBenchmarks(SplitList(*cases, '\n'), {}, reporter);
    channel.Send("");
  }
}

}  // namespace

BuildAhead::BuildAhead(const Options& options, const std::vector<ChosenCase>& cases)
    : options_(options) {
  // Other programs' benchmarks may not expect to be run twice, and users' files may be pipes.
  if (options.program.unfiltered != Unfiltered::kOverview) return;
  if (options.program.case_source->HasCases()) return;
  for (const ChosenCase& entry : cases) {
    if (entry.fixture != nullptr) to_come_.push_back(entry.run_name);
  }
}

size_t BuildAhead::BuilderCount(const Device& device) const {
  const uint64_t memory = std::min(device.global_memory, AvailableHostMemory() / 2);
  const size_t processors = UsableProcessors() < kFewestProcessors ? 0 : UsableProcessors();
  const size_t wanted = options_.settings.builders.value_or(
      std::min({processors, kMostBuilders, to_come_.size() / kCasesForBuilder}));
  return std::min<uint64_t>({wanted, to_come_.size(), memory / kBuilderBytes});
}

void BuildAhead::BeforeCase(Session& session, const std::string& run_name) {
  const size_t count = BuilderCount(session.device());
  const bool is_first = !std::exchange(has_begun_, true);
  const bool is_cold = count >= 2 && session.programs().MetColdCache();
  if (!is_cold || (!is_first && ++cold_cases_ < kColdCasesForProof)) {
    std::erase(to_come_, run_name);
    return;
  }
  const std::vector<std::string> cases = std::exchange(to_come_, {});
  const Stopwatch watch;
  try {
    RunBuilders(session, options_.arguments, cases, count);
  } catch (const std::system_error& error) {
    Log("Each case will build its own programs: {}\n", error.what());
    return;
  }
  if (options_.settings.verbosity == 0) return;
  Log("{} processes built the programs of {} cases in {:.1f} s\n", count, cases.size(),
      watch.Seconds());
}

void ServeAsBuilder(const std::vector<std::string>& arguments, Program program) {
  // Whatever goes wrong here, the measuring process will meet it and report it.
  const MutedStandardError muted;
  try {
    BuildCases(ParseOptions(arguments, program));
  } catch (const std::exception&) {
    ExitNow(1);
  }
  ExitNow(0);
}

}  // namespace clgauge
