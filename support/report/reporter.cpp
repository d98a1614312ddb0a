#include "support/report/reporter.h"

#include <system_error>
#include <utility>

namespace clgauge {

Reporter::Reporter(OutputFile file, std::unique_ptr<Format> format, bool aggregates_only)
    : file_(std::move(file)), format_(std::move(format)), aggregates_only_(aggregates_only) {}

void Reporter::Report(const Row& row) {
  row.aggregate.empty() ? ReportRepetition(row) : ReportAggregate(row);
}

void Reporter::ReportRepetition(const Row& row) {
  Repetitions& repetitions = cases_[row.run_name];
  if (row.IsSkipped() && std::exchange(repetitions.any_skipped, true)) return;
  repetitions.any_missing |= !row.IsMeasured();
  repetitions.held.push_back(row);
  if (!aggregates_only_ || row.repetitions == 1 || repetitions.any_missing) Release(repetitions);
}

void Reporter::ReportAggregate(const Row& row) {
  Repetitions& repetitions = cases_[row.run_name];
  // Drop the aggregates if a repetition was skipped or failed: Google Benchmark has included it in
  // them.
  if (repetitions.any_missing) return;
  repetitions.held.clear();
  Append(format_->Line(row));
}

void Reporter::Release(Repetitions& repetitions) {
  for (const Row& row : std::exchange(repetitions.held, {})) Append(format_->Line(row));
}

void Reporter::Append(const std::string& text) {
  try {
    if (error_.empty()) file_.Append(text, format_->Ending(false));
  } catch (const std::system_error& error) {
    error_ = error.what();
  }
}

void Reporter::EndRows() {
  for (auto& [name, repetitions] : cases_) Release(repetitions);
  if (const std::string text = format_->AfterRows(); !text.empty()) Append(text);
}

void Reporter::Close(bool finished) {
  EndRows();
  try {
    if (error_.empty()) file_.Finish(format_->Ending(finished));
  } catch (const std::system_error& error) {
    error_ = error.what();
  }
}

}  // namespace clgauge
