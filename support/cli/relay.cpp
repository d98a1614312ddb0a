#include "support/cli/relay.h"

#include <algorithm>

#include "support/system/signals.h"

namespace clgauge {

void TellSupervisor(const Channel& channel, const message::Message& message) {
  if (!channel.Send(message)) ExitNow(1);
}

Relay::Relay(Channel channel, const std::vector<ChosenCase>& cases, int repetitions,
             const std::vector<Row>& finished_repetitions, BuildAhead build_ahead)
    : channel_(channel), repetitions_(repetitions), build_ahead_(std::move(build_ahead)) {
  for (const ChosenCase& entry : cases) {
    if (entry.fixture == nullptr) continue;
    cases_.emplace(std::pair(entry.fixture->RegisteredName(), entry.arguments), FixtureCase{entry});
  }
  for (const Row& row : finished_repetitions) {
    finished_[row.run_name][row.repetition] = static_cast<const Result&>(row);
  }
}

Row Relay::WithFacts(Row row) const {
  const auto repetitions = finished_.find(row.run_name);
  if (repetitions == finished_.end() || !row.IsMeasured()) return row;
  if (row.aggregate.empty()) {
    if (repetitions->second.contains(row.repetition)) {
      row.facts = repetitions->second.at(row.repetition).facts;
    }
    return row;
  }
  // An aggregate has every repetition's warnings, and no samples. Its label is the longest, since
  // labels differ only by their warnings.
  Warnings warnings;
  for (const auto& [repetition, result] : repetitions->second) {
    warnings.insert(result.facts.warnings.begin(), result.facts.warnings.end());
    if (result.label.size() < row.label.size()) continue;
    row.label = result.label;
    row.facts = result.facts;
  }
  row.facts.warnings = warnings;
  row.facts.samples_ns.clear();
  return row;
}

void Relay::ReportRuns(const std::vector<Run>& runs) {
  message::Rows report;
  for (const Run& run : runs) report.rows.push_back(WithFacts(RowOf(run)));
  TellSupervisor(channel_, report);
}

Listener::Start Relay::Begin(const std::string& registered_name,
                             const std::vector<int64_t>& arguments) {
  FixtureCase& fixture_case = cases_.at({registered_name, arguments});
  const std::string& run_name = fixture_case.entry.run_name;
  const int64_t repetition = fixture_case.begun++;
  const std::map<int64_t, Result>& finished = finished_[run_name];
  if (finished.contains(repetition)) return {.earlier = finished.at(repetition)};
  running_ = EmptyRow(run_name, repetition, std::max<int64_t>(repetitions_, repetition + 1));
  running_.time_unit = fixture_case.entry.fixture->GetTimeUnit();
  LetCrashesKill();
  TellSupervisor(channel_, message::Begun{running_});
  last_heartbeat_ = std::chrono::steady_clock::now();
  return {.case_name = running_.name};
}

void Relay::BeforeBody(Session& session) { build_ahead_.BeforeCase(session, running_.run_name); }

void Relay::Progress() {
  LetCrashesKill();
  const auto now = std::chrono::steady_clock::now();
  if (now - last_heartbeat_ < kHeartbeatInterval) return;
  last_heartbeat_ = now;
  channel_.Heartbeat(TimeLimit::kStrict);
}

void Relay::End(const std::optional<Result>& result) {
  if (result && result->IsFailed() && Runner::Current().refuses_contexts()) {
    TellSupervisor(channel_, message::Done{.status = 1, .error = result->reason});
    ExitNow(0);
  }
  if (result) finished_[running_.run_name][running_.repetition] = *result;
  message::Rows ahead{.ends_case = false};
  // Send the row now. Google Benchmark holds repetitions back until the last one, so a crash would
  // lose them, and it may be told to report only their aggregates.
  if (result && (repetitions_ > 1 || !result->IsMeasured())) {
    ahead.rows = {WithResult(running_, *result)};
  }
  TellSupervisor(channel_, ahead);
}

}  // namespace clgauge
