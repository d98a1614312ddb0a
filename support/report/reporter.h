// Writes results as they arrive, and completes the output however the run ends.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "support/measure/runner.h"
#include "support/report/format.h"
#include "support/system/file.h"
#include "support/system/signals.h"

namespace clgauge {

struct Destination {
  OutputFile file;
  std::unique_ptr<Format> format;
  bool aggregates_only = false;
  bool broken = false;
};

class Reporter : public Listener {
 public:
  // With `log_problems`, skips and failures also go to standard error.
  Reporter(const RunInfo& info, std::vector<Destination> destinations, double timeout_seconds,
           bool log_problems);

  void Begin(const Result& pending) override;
  void Progress() override;
  bool End(const Result& result) override;
  // Completes the output. Returns whether no case failed and everything was written.
  bool Finish();

 private:
  void OnEnding(const Ending& ending);
  void Record(const Result& result);
  void CloseCase(const std::vector<Result>& repetitions);
  void Close(bool finished);
  void ShowProgress(const std::string& text) const;

  RunInfo info_;
  std::vector<Destination> destinations_;
  double timeout_seconds_;
  bool log_problems_;

  std::mutex mutex_;  // The watchdog reports from its own thread.
  std::optional<Result> running_;
  std::map<int, std::vector<Result>> open_cases_;
  size_t begun_ = 0;
  size_t failures_ = 0;
  bool closed_ = false;
  Watchdog watchdog_;
};

}  // namespace clgauge
