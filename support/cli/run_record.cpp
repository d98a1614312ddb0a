#include "support/cli/run_record.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <utility>

#include "support/cli/case_choice.h"
#include "support/cli/progress.h"
#include "support/report/anatomy_table.h"
#include "support/report/device_summary.h"
#include "support/report/health.h"
#include "support/system/log.h"

namespace clgauge {
namespace {

const Stopwatch since_program_start;

RunInfo DescribeRun(const Options& options, const message::Agenda& agenda) {
  RunInfo info{.device = agenda.device,
               .executable = options.arguments.front(),
               .user_context = options.output.context,
               .own_counters = agenda.own_counters,
               .has_aggregates = options.repetitions.count > 1,
               .seed = options.settings.seed,
               .link = agenda.link,
               .checks_health = options.settings.checks_health,
               .has_filter = !options.filter.empty()};
  for (const std::string& name : agenda.cases) info.cases.push_back(WithoutManualTime(name));
  return info;
}

std::unique_ptr<Format> FormatNamed(const std::string& name, const RunInfo& info,
                                    ConsoleStyle style, bool is_detailed) {
  if (name == "json") return MakeJsonFormat(info);
  if (name == "csv") return MakeCsvFormat(info);
  return is_detailed ? MakeDetailedConsoleFormat(info, style) : MakeConsoleFormat(info, style);
}

// Whether --benchmark_out names standard output. Two formats in one stream would corrupt each
// other, so only the file's format is written then.
bool FileTakesStandardOutput(const OutputFlags& flags) {
  return AreSameFile(flags.file, kStandardOutputPath);
}

std::vector<std::unique_ptr<Reporter>> OpenReporters(const Options& options, const RunInfo& info,
                                                     OutputFile out) {
  const OutputFlags& flags = options.output;
  std::vector<std::unique_ptr<Reporter>> reporters;
  // The file's reporter comes first, so that any row seen on the console is already in the file.
  if (!flags.file.empty()) {
    reporters.push_back(std::make_unique<Reporter>(
        OutputFile(flags.file),
        FormatNamed(flags.file_format, info, {false, flags.every_counter}, /*is_detailed=*/true),
        flags.report_aggregates_only));
  }
  if (flags.is_quiet || FileTakesStandardOutput(flags)) return reporters;
  const ConsoleStyle style{flags.colour.value_or(out.ShowsColour()), flags.every_counter};
  const bool is_detailed = flags.every_counter || options.settings.verbosity > 0;
  reporters.push_back(std::make_unique<Reporter>(
      std::move(out),
      flags.display != nullptr ? flags.display->MakeDisplay()
                               : FormatNamed(flags.format, info, style, is_detailed),
      flags.report_aggregates_only || flags.display_aggregates_only || flags.display != nullptr));
  return reporters;
}

// The name without its numeric arguments. Google Benchmark's own family_index cannot be used,
// because it starts again in each process.
std::string FamilyOf(const std::string& run_name) {
  static const std::regex argument(R"(/([^/]*:)?-?\d[\dx.]*(?=/|$))");
  return std::regex_replace(run_name, argument, "");
}

std::vector<std::string> LimitingFlags(const Options& options) {
  const Settings& settings = options.settings;
  std::vector<std::string> flags;
  if (!settings.sizes.empty()) flags.emplace_back("--size");
  if (!settings.variant.empty()) flags.emplace_back("--variant");
  if (settings.max_memory) flags.emplace_back("--max-memory");
  if (settings.clock_ramp_seconds == 0) flags.emplace_back("--clock-ramp=0");
  if (settings.ignores_busy) flags.emplace_back("--ignore-busy");
  for (const auto& [flag, family] : options.family_flags_given) flags.push_back(flag);
  return flags;
}

}  // namespace

RunRecord::RunRecord(const Options& options, const message::Agenda& agenda,
                     OutputFile standard_output)
    : options_(options),
      program_(ProgramName(options.arguments)),
      agenda_(agenda),
      info_(DescribeRun(options, agenda)),
      log_problems_(options.output.format != "console" || options.output.is_quiet ||
                    options.output.display != nullptr || FileTakesStandardOutput(options.output)),
      reporters_(OpenReporters(options, info_, std::move(standard_output))) {
  std::map<std::string, int64_t> instances;
  for (const std::string& name : agenda.cases) {
    const std::string family = FamilyOf(name);
    family_indices_.emplace(family, family_indices_.size());
    cases_[name].instance_index = instances[family]++;
  }
  for (const auto& reporter : reporters_) reporter->Begin();
}

void RunRecord::ShowProgress(const Row& begun) {
  // The log of the variants tried would garble the progress line.
  if (options_.settings.verbosity > 0 || options_.output.is_quiet) return;
  ReplaceProgressLine(ProgressText(runs_, agenda_.cases.size() * options_.repetitions.count,
                                   since_first_case_.Seconds(), begun.name));
}

void RunRecord::Add(message::Rows report) {
  ReplaceProgressLine("");
  for (Row& row : report.rows) {
    CaseRecord& record = cases_[row.run_name];
    record.ended |= report.ends_case;
    row.family_index = family_indices_[FamilyOf(row.run_name)];
    row.instance_index = record.instance_index;
    if (row.aggregate.empty()) {
      if (record.sent_ahead.contains(row.repetition)) continue;
      if (!report.ends_case) record.sent_ahead.emplace(row.repetition, row);
      Count(row, record);
      if (!row.IsMeasured()) families_with_gaps_.insert(row.family_index);
    }
    if (row.IsFit() && families_with_gaps_.contains(row.family_index)) continue;
    rows_.push_back(row);
    for (const auto& reporter : reporters_) reporter->Report(row);
  }
}

void RunRecord::Count(const Row& row, CaseRecord& record) {
  ++runs_;
  failures_ += row.IsFailed() ? 1 : 0;
  if (row.IsMeasured() || !log_problems_) return;
  if (row.IsSkipped() && std::exchange(record.any_skipped, true)) return;
  if (row.IsSkipped() && options_.settings.verbosity == 0) return skips_to_log_.Add(row);
  Log("{} {}: {}\n", row.name, row.IsSkipped() ? "skipped" : "FAILED", row.reason);
}

std::vector<std::string> RunRecord::RemainingCases() const {
  std::vector<std::string> remaining = agenda_.cases;
  std::erase_if(remaining, [&](const std::string& name) { return cases_.at(name).ended; });
  return remaining;
}

Row RunRecord::NextRowOf(const std::string& name) const {
  const auto& sent = cases_.at(name).sent_ahead;
  return EmptyRow(name, sent.empty() ? 0 : sent.rbegin()->first + 1, options_.repetitions.count);
}

message::Assignment RunRecord::NextAssignment() const {
  message::Assignment next{
      .is_first = false, .device = agenda_.device, .remaining = RemainingCases()};
  for (const std::string& name : next.remaining) {
    for (const auto& [repetition, run] : cases_.at(name).sent_ahead) {
      next.finished_repetitions.push_back(run);
    }
  }
  return next;
}

bool RunRecord::CanWrite() const {
  return std::all_of(reporters_.begin(), reporters_.end(),
                     [](const auto& reporter) { return reporter->error().empty(); });
}

std::string RunRecord::Summaries(bool finished) const {
  std::string text = options_.program.case_source->Summary(rows_);
  if (options_.settings.checks_health) text += "\n" + JudgeHealth(info_, rows_, finished).Text();
  if (const std::string table = AnatomyTable(rows_); !table.empty()) text += "\n" + table;
  if (!finished || !SurveysDevice(options_)) return text;
  return text + "\n" +
         DeviceSummary(agenda_.device, rows_, since_program_start.Seconds(),
                       LimitingFlags(options_));
}

bool RunRecord::Close(bool finished) {
  ReplaceProgressLine("");
  for (const auto& reporter : reporters_) reporter->EndRows();
  if (!options_.output.is_quiet) {
    for (const Causes::Group& skip : skips_to_log_.Take()) Log("{}\n", skip.AsSkip());
    const std::string summaries = Summaries(finished);
    log_problems_ ? Log("{}", summaries) : reporters_.back()->Append(summaries);
  }
  for (const auto& reporter : reporters_) {
    reporter->Close(finished);
    if (!reporter->error().empty()) Log("{}: {}\n", program_, reporter->error());
  }
  options_.program.case_source->SaveResults(agenda_.device, rows_);
  if (failures_ > 0) Log("{}: {} of {} runs failed\n", program_, failures_, runs_);
  const bool is_unsound =
      options_.settings.checks_health && JudgeHealth(info_, rows_, finished).HasFailed();
  return failures_ == 0 && !is_unsound && CanWrite();
}

}  // namespace clgauge
