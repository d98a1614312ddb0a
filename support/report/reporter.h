// Writes any benchmark's rows to a file or a stream, in a Format.
//
// Google Benchmark's own reporters cannot keep a file whole after every row, report a failed write,
// or list skips apart from failures.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "support/report/format.h"
#include "support/system/file.h"

namespace clgauge {

class Reporter {
 public:
  // With `aggregates_only`, a case's repetitions are written only if no aggregates are written for
  // it.
  Reporter(OutputFile file, std::unique_ptr<Format> format, bool aggregates_only);

  void Begin() { Append(format_->Header()); }
  void Report(const Row& row);
  // Writes whatever was held back, so that other text can follow the rows.
  void EndRows();
  // Writes text that is not a row. Use it only with a format that allows free text.
  void Append(const std::string& text);
  // Completes the output. `finished` is false if the run was cut short.
  void Close(bool finished);

  // Why the output could not be written, or "". After an error, nothing more is written.
  const std::string& error() const { return error_; }

 private:
  struct Repetitions {
    std::vector<Row> held;
    bool any_skipped = false;
    bool any_missing = false;  // Whether any repetition was skipped or failed.
  };

  void ReportRepetition(const Row& row);
  void ReportAggregate(const Row& row);
  void Release(Repetitions& repetitions);

  OutputFile file_;
  std::unique_ptr<Format> format_;
  bool aggregates_only_;
  std::map<std::string, Repetitions> cases_;
  std::string error_;
};

}  // namespace clgauge
