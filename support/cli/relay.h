// Runs in the case process. Sends Google Benchmark's rows, and the fixtures' progress, to the
// supervisor.
#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "support/cli/build_ahead.h"
#include "support/cli/case_choice.h"
#include "support/cli/messages.h"
#include "support/measure/runner.h"
#include "support/system/child_process.h"

namespace clgauge {

// The least time between heartbeats. Each wakes the supervisor, which can disturb a CPU device.
inline constexpr std::chrono::duration<double> kHeartbeatInterval(0.1);

// Ends the process if the supervisor has gone.
void TellSupervisor(const Channel& channel, const message::Message& message);

class Relay : public benchmark::BenchmarkReporter, public Listener {
 public:
  Relay(Channel channel, const std::vector<ChosenCase>& cases, int repetitions,
        const std::vector<Row>& finished_repetitions, BuildAhead build_ahead);

  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override;

  Start Begin(const std::string& registered_name, const std::vector<int64_t>& arguments) override;
  void BeforeBody(Session& session) override;
  void Progress() override;
  void End(const std::optional<Result>& result) override;

 private:
  struct FixtureCase {
    ChosenCase entry;
    int64_t begun = 0;
  };

  Row WithFacts(Row row) const;

  Channel channel_;
  int repetitions_;
  BuildAhead build_ahead_;
  std::map<std::pair<std::string, std::vector<int64_t>>, FixtureCase> cases_;
  // By case and repetition. Google Benchmark's rows have no place for a result's facts, so they
  // are added from here.
  std::map<std::string, std::map<int64_t, Result>> finished_;
  Row running_;
  std::chrono::steady_clock::time_point last_heartbeat_;
};

}  // namespace clgauge
