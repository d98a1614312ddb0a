// Google Benchmark's CSV columns, followed by every counter that the run's cases can report, and
// then by the warnings and the clock.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/opencl/telemetry.h"
#include "support/report/format.h"
#include "support/system/csv_field.h"

namespace clgauge {
namespace {

std::string Quoted(const std::string& text) { return text.empty() ? "" : QuotedCsvField(text); }

class CsvFormat : public Format {
 public:
  explicit CsvFormat(const RunInfo& info) {
    for (const std::string name : kStandardCounters) {
      // That counter has a fixed column.
      if (name != "bytes_per_second") counters_.push_back(name);
    }
    counters_.insert(counters_.end(), info.own_counters.begin(), info.own_counters.end());
    if (MayHaveTelemetry(info.device)) {
      counters_.insert(counters_.end(), kTelemetryCounters.begin(), kTelemetryCounters.end());
    }
  }

  std::string Header() override {
    std::vector<std::string> titles = counters_;
    for (std::string& title : titles) {
      if (title == "warnings" || title == "clock") title.insert(0, "user_");
    }
    return fmt::format(
        "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,"
        "error_occurred,error_message,{},warnings,clock\n",
        fmt::join(titles, ","));
  }

  std::string Line(const Row& row) override {
    if (row.IsSkipped()) return "";
    const auto counter = [&](const std::string& name) {
      return row.counters.contains(name) ? fmt::to_string(row.counters.at(name)) : "";
    };
    std::string line = Quoted(row.FullName());
    if (row.IsFailed()) {
      line += ",,,,,,,,true," + Quoted(row.reason);
    } else {
      const char* unit = benchmark::GetTimeUnitString(row.time_unit);
      line +=
          fmt::format(",{},{},{},{},{},{},{},,", row.iterations, row.RealTime(), row.CpuTime(),
                      row.complexity.empty() ? unit : row.complexity, counter("bytes_per_second"),
                      counter("items_per_second"), Quoted(LabelWithOtherCounters(row)));
    }
    for (const std::string& name : counters_) line += "," + counter(name);
    std::vector<std::string> codes;
    for (const auto& [warning, detail] : row.facts.warnings)
      codes.emplace_back(TextOf(warning).code);
    return fmt::format("{},{},{}\n", line, fmt::join(codes, " "), row.ClockName());
  }

 private:
  // The header is written before any benchmark has run, so only declared counters have columns. Any
  // other counter is appended to the label.
  std::string LabelWithOtherCounters(const Row& row) const {
    std::string label = row.label;
    for (const auto& [name, value] : row.counters) {
      if (name == "bytes_per_second" || name == "items_per_second") continue;
      if (std::find(counters_.begin(), counters_.end(), name) != counters_.end()) continue;
      label += fmt::format("{}{}={}", label.empty() ? "" : "; ", name, value);
    }
    return label;
  }

  std::vector<std::string> counters_;
};

}  // namespace

std::unique_ptr<Format> MakeCsvFormat(const RunInfo& info) {
  return std::make_unique<CsvFormat>(info);
}

}  // namespace clgauge
