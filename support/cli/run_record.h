// Records a run's progress, and passes its rows to the reporters.
//
// A run may use several case processes, since a new one takes over after a crash. This record is
// kept outside them. It tells the next process which cases remain and which repetitions are done,
// and it makes sure that a repetition that arrives twice is reported once.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "support/cli/messages.h"
#include "support/cli/options.h"
#include "support/measure/clocks.h"
#include "support/report/causes.h"
#include "support/report/reporter.h"

namespace clgauge {

class RunRecord {
 public:
  // Opens the outputs, and so empties an earlier result file.
  RunRecord(const Options& options, const message::Agenda& agenda, OutputFile standard_output);

  void ShowProgress(const Row& begun);
  void Add(message::Rows report);

  // The cases that Google Benchmark has not yet reported, in the order in which it runs them.
  std::vector<std::string> RemainingCases() const;
  // An empty row for the case's next repetition: the one after the last that has a result.
  Row NextRowOf(const std::string& name) const;
  message::Assignment NextAssignment() const;
  bool CanWrite() const;

  // Completes the outputs. Returns whether no case or health check failed, and everything was
  // written.
  bool Close(bool finished);

 private:
  struct CaseRecord {
    int64_t instance_index = 0;
    bool ended = false;
    bool any_skipped = false;
    // By repetition, the rows that arrived before Google Benchmark's report of the whole case.
    std::map<int64_t, Row> sent_ahead;
  };

  void Count(const Row& row, CaseRecord& record);
  std::string Summaries(bool finished) const;

  Options options_;
  std::string program_;
  message::Agenda agenda_;
  RunInfo info_;
  // True if standard output is not a console table. Skips, failures and summaries then go to
  // standard error.
  bool log_problems_;
  std::vector<std::unique_ptr<Reporter>> reporters_;
  std::map<std::string, int64_t> family_indices_;
  std::map<std::string, CaseRecord> cases_;
  // Families with a skipped or failed case. Their complexity fits are dropped, since a fit would
  // include that case.
  std::set<int64_t> families_with_gaps_;
  std::vector<Row> rows_;
  Causes skips_to_log_;
  Stopwatch since_first_case_;
  size_t runs_ = 0;
  size_t failures_ = 0;
};

}  // namespace clgauge
