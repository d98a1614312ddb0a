// What a run has done so far, across all its processes, and the reporters that are told of it.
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

  // Those that the library has not reported, in its order.
  std::vector<std::string> RemainingCases() const;
  // An empty row for the first repetition of the case that has none.
  Row NextRowOf(const std::string& name) const;
  message::Assignment NextAssignment() const;
  bool CanWrite() const;

  // Completes the outputs. Returns whether no case failed and everything was written.
  bool Close(bool finished);

 private:
  struct CaseRecord {
    int64_t instance_index = 0;
    bool ended = false;
    bool any_skipped = false;
    std::map<int64_t, Row> sent_ahead;  // By repetition.
  };

  void Count(const Row& row, CaseRecord& record);
  std::string Summaries(bool finished) const;

  Options options_;
  std::string program_;
  message::Agenda agenda_;
  bool log_problems_;  // Standard output is no table, so these and summaries go to standard error.
  std::vector<std::unique_ptr<Reporter>> reporters_;
  std::map<std::string, int64_t> family_indices_;
  std::map<std::string, CaseRecord> cases_;
  std::set<int64_t> families_with_gaps_;  // A fit of their complexity would count those in.
  std::vector<Row> rows_;
  Causes skips_to_log_;
  Stopwatch since_first_case_;
  size_t runs_ = 0;
  size_t failures_ = 0;
};

}  // namespace clgauge
