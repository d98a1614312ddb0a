#include "support/cli/build_ahead.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/cli/library.h"
#include "support/cli/messages.h"
#include "support/measure/runner.h"
#include "support/opencl/rival_drivers.h"
#include "support/system/log.h"
#include "support/system/memory.h"
#include "support/system/muted_errors.h"
#include "support/system/parallel.h"
#include "support/system/process.h"
#include "support/system/process_pool.h"
#include "support/system/signals.h"
#include "support/system/units.h"

namespace clgauge {
namespace {

// On an H100, a builder's context takes about half as long to make as a case's programs.
constexpr size_t kCasesForBuilder = 4;
constexpr size_t kMostBuilders = 16;
// On two processors, preparing every case twice cost more time than it saved.
constexpr size_t kFewestProcessors = 4;
// A case with larger buffers is not built ahead. A smaller case usually has the same programs.
constexpr uint64_t kBuilderBufferBytes = 512 * kMiB;
constexpr uint64_t kBuilderBytes = kBuilderBufferBytes + kGiB;  // With a context and a compiler.
// A cache miss in the first case, on the fixture's own program, proves that the cache is empty. A
// later miss may only be a variant that was never tried before, so it takes this many cases.
constexpr size_t kColdCasesForProof = 3;
constexpr size_t kBatchesForBuilder = 16;

void RunBuilders(Session& session, std::vector<std::string> command,
                 const std::vector<std::string>& cases, size_t count) {
  const size_t length = DivideUp(cases.size(), count * kBatchesForBuilder);
  std::vector<message::Batch> batches(DivideUp(cases.size(), length));
  for (size_t i = 0; i < cases.size(); ++i) batches[i / length].cases.push_back(cases[i]);

  command.front() = kBuilderFlag;
  command.insert(command.begin(), OwnExecutable());
  std::vector<ChildProcess> builders(count);
  std::vector<ChildProcess*> pool;
  for (ChildProcess& builder : builders) pool.emplace_back(&builder)->Start(command);

  const auto ask = [&](size_t builder, const message::Batch& batch) {
    Timeout timeout{.relaxed_seconds = session.settings().timeout_seconds};
    builders[builder].Send(batch);
    builders[builder].Receive<message::Batch>(timeout);
  };
  const auto build = [&](size_t builder, size_t batch) { ask(builder, batches[batch]); };
  // The builders make their contexts in turn. NVIDIA's driver needs 0.13 s for each, and if they
  // all ask at once, none gets its own before the last does.
  const auto open_device = [&](size_t builder) { ask(builder, {}); };
  const auto keep_alive = [&] {
    session.Progress();
    return true;
  };
  // Neighbouring cases share programs, so builders that began together would repeat each other.
  RunInPool(pool, {.job_count = batches.size(),
                   .run = build,
                   .go_on = keep_alive,
                   .prepare = open_device,
                   .spreads_out = true,
                   .stops_children = true});
}

class SilentReporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

void BuildCases(Options options) {
  Settings& settings = options.settings;
  settings.only_builds = true;
  settings.clock_ramp_seconds = 0;  // A clock ramp would block the other builders.
  settings.max_memory = std::min(kBuilderBufferBytes, settings.max_memory.value_or(UINT64_MAX));
  RegisterLateCases(settings);
  const std::vector<Platform> platforms = FindPlatforms();
  const Channel channel = Channel::ToParent();
  // The parent sends an empty batch when it is this builder's turn to make its context.
  if (!channel.Receive<message::Batch>()) return;
  Runner runner(Open(ChooseDevices(platforms, options.devices).devices.front()), settings, nullptr);
  runner.Run([] { return std::nullopt; });  // Makes the context.
  channel.Send(message::Batch{});
  SilentReporter reporter;
  while (const auto batch = channel.Receive<message::Batch>()) {
    RunBenchmarks(batch->cases, {}, reporter);
    channel.Send(message::Batch{});
  }
}

}  // namespace

BuildAhead::BuildAhead(const Options& options, const std::vector<ChosenCase>& cases)
    : options_(options) {
  // Only for the built-in cases. Another program's benchmarks may not expect to be run twice, and a
  // user's source may be a pipe, which can be read only once.
  if (options.program.unfiltered != Unfiltered::kOverview) return;
  if (!options.program.case_source->Filter().empty()) return;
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
  const bool is_cold = count >= 2 && session.programs().MissedDriverCache();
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
  // Whatever goes wrong here, the case process will run into it too, and report it.
  const MutedStandardError muted;
  try {
    BuildCases(ParseOptions(arguments, program));
  } catch (const std::exception&) {
    ExitNow(1);
  }
  ExitNow(0);
}

}  // namespace clgauge
