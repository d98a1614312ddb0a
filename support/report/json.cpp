// Google Benchmark's JSON, with the device in the context and a list of skipped cases.
#include <benchmark/benchmark.h>
#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <sstream>
#include <utility>

#include "support/report/commit.h"
#include "support/report/format.h"
#include "support/report/headlines.h"
#include "support/report/health.h"
#include "support/report/strict_json.h"

namespace clgauge {
namespace {

constexpr int kFormatVersion = 1;
// Increase this whenever a correction changes the figures of cases whose names stay the same. A
// file without a method version counts as version 1.
constexpr int kMethodVersion = 2;

// Formats `value` for a position that is indented by `spaces`. A list of plain values, such as a
// row's samples, takes one line.
std::string Indented(const Json& value, size_t spaces) {
  const bool is_flat =
      value.is_array() && std::none_of(value.begin(), value.end(),
                                       [](const Json& item) { return item.is_structured(); });
  if (value.is_primitive() || value.empty() || is_flat) return StrictJson(value, kOneLine);
  std::string text;
  for (const auto& item : value.items()) {
    text += fmt::format("{}\n{:{}}", text.empty() ? "" : ",", "", spaces + 2);
    if (value.is_object()) text += StrictJson(item.key()) + ": ";
    text += Indented(item.value(), spaces + 2);
  }
  const char* brackets = value.is_object() ? "{}" : "[]";
  return fmt::format("{}{}\n{}{}", brackets[0], text, std::string(spaces, ' '), brackets[1]);
}

// Leaves out a value that is empty, 0 or false.
template <typename T>
void AddIfKnown(Json& object, const char* key, const T& value) {
  if (value != T{}) object[key] = value;
}

// If the user's key is already taken, it gets the prefix "user_".
void AddUsersEntry(Json& object, const std::string& key, const Json& value) {
  object[object.contains(key) ? "user_" + key : key] = value;
}

Json HostContext(const RunInfo& info) {
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  Json caches = Json::array();
  for (const auto& cache : cpu.caches) {
    caches.push_back({{"type", cache.type},
                      {"level", cache.level},
                      {"size", cache.size},
                      {"num_sharing", cache.num_sharing}});
  }
  return {{"date", fmt::format("{:%Y-%m-%dT%H:%M:%S}+00:00", fmt::gmtime(std::time(nullptr)))},
          {"host_name", benchmark::SystemInfo::Get().name},
          {"executable", info.executable},
          {"num_cpus", cpu.num_cpus},
          {"mhz_per_cpu", std::lround(cpu.cycles_per_second / 1e6)},
          {"cpu_scaling_enabled", cpu.scaling == benchmark::CPUInfo::ENABLED},
          {"caches", caches},
          {"load_avg", cpu.load_avg}};
}

// The entries that the program gave to benchmark::AddCustomContext. Only Google Benchmark's own
// reporters can see them, so run its JSON reporter and parse the output.
std::map<std::string, std::string> CustomContext(const Json& host) {
  std::ostringstream text;
  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&text);
  reporter.ReportContext({});
  const Json document = Json::parse(text.str() + "]}", nullptr, false);
  std::map<std::string, std::string> custom;
  if (document.is_discarded()) return custom;
  for (const auto& item : document.at("context").items()) {
    const bool is_librarys = host.contains(item.key()) || item.key().starts_with("library_") ||
                             item.key() == "aslr_enabled";
    if (!is_librarys && item.value().is_string()) custom[item.key()] = item.value();
  }
  return custom;
}

Json ContextOf(const RunInfo& info) {
  Json context = HostContext(info);
  std::map<std::string, std::string> user_context = info.user_context;
  user_context.merge(CustomContext(context));
  const Device& device = info.device;
  context.update(Json{{"clgauge_format", kFormatVersion},
                      {"clgauge_method", kMethodVersion},
                      {"clgauge_version", CLGAUGE_VERSION},
                      {"device", device.name},
                      {"device_type", device.TypeName()},
                      {"platform", device.platform},
                      {"driver", device.driver},
                      {"opencl_version", device.version},
                      {"compute_units", device.compute_units},
                      {"clock_mhz", device.clock_mhz},
                      {"global_memory_bytes", device.global_memory},
                      {"seed", info.seed}});
  AddIfKnown(context, "clgauge_commit", std::string(SourceCommit()));
  AddIfKnown(context, "device_board", device.board);
  AddIfKnown(context, "device_uuid", device.uuid);
  AddIfKnown(context, "device_pci_address", device.pci_address);
  AddIfKnown(context, "pcie_generation", info.link.generation);
  AddIfKnown(context, "pcie_width", info.link.width);
  for (const auto& [key, value] : user_context) AddUsersEntry(context, key, value);
  return context;
}

void AddTimes(Json& object, const Row& row) {
  if (row.aggregate == "RMS") {
    object["rms"] = row.CpuTime();
    return;
  }
  const bool is_fit = !row.complexity.empty();
  if (!is_fit) object["iterations"] = row.iterations;
  object[is_fit ? "real_coefficient" : "real_time"] = row.RealTime();
  object[is_fit ? "cpu_coefficient" : "cpu_time"] = row.CpuTime();
  if (is_fit) object["big_o"] = row.complexity;
  object["time_unit"] = benchmark::GetTimeUnitString(row.time_unit);
}

void AddFacts(Json& object, const Row& row) {
  const Facts& facts = row.facts;
  object["warnings"] = Json::array();
  for (const auto& [warning, detail] : facts.warnings) {
    object["warnings"].push_back(TextOf(warning).code);
    if (!detail.empty()) object["warning_details"][TextOf(warning).code] = detail;
  }
  if (row.ClockName().empty()) return;
  object["clock"] = row.ClockName();
  object["variant"] = facts.variant;
  AddIfKnown(object, "input_ranges", facts.input_ranges);
  AddIfKnown(object, "finding", facts.finding);
  AddIfKnown(object, "fingerprint", facts.fingerprint);
  AddIfKnown(object, "launch_hash", facts.launch_hash);
  AddIfKnown(object, "problem_hash", facts.problem_hash);
  AddIfKnown(object, "is_reference", facts.is_reference);
  for (const auto& [name, value] : facts.defines) object["defines"][name] = value;
  for (const auto& [defines, nanoseconds] : facts.ranking) {
    Json& entry = object["ranking"].emplace_back(Json{{"least_ns", nanoseconds}});
    for (const auto& [name, value] : defines) entry["defines"][name] = value;
  }
  for (const CostlyLine& line : facts.costly_lines) {
    Json& entry = object["costly_lines"].emplace_back(Json{
        {"file", line.file}, {"line", line.line}, {"share", line.share}, {"cause", line.cause}});
    AddIfKnown(entry, "variable", line.variable);
    if (line.figure > 0) entry["figure"] = line.figure;
  }
  AddIfKnown(object, "samples_ns", facts.samples_ns);
}

Json RowObject(const Row& row) {
  Json object = {{"name", row.FullName()},
                 {"family_index", row.family_index},
                 {"per_family_instance_index", row.instance_index},
                 {"run_name", row.run_name},
                 {"run_type", row.aggregate.empty() ? "iteration" : "aggregate"},
                 {"repetitions", row.repetitions},
                 {"threads", row.threads}};
  if (row.aggregate.empty()) {
    object["repetition_index"] = row.repetition;
  } else {
    object["aggregate_name"] = row.aggregate;
    object["aggregate_unit"] = row.is_ratio ? "percentage" : "time";
  }
  if (row.IsFailed()) {
    object["error_occurred"] = true;
    object["error_message"] = row.reason;
  }
  AddTimes(object, row);
  AddIfKnown(object, "label", row.label);
  AddFacts(object, row);
  for (const auto& [name, value] : row.counters) AddUsersEntry(object, name, value);
  return object;
}

const char* KindName(SkipKind kind) {
  constexpr const char* kNames[] = {"unsupported", "memory", "time", "busy"};
  return kNames[static_cast<size_t>(kind)];
}

Json HeadlineList(const Headlines& headlines) {
  Json list = Json::array();
  for (const HeadlineFigure& headline : headlines.Figures()) {
    if (!headline.row || headline.speed == 0) continue;
    const bool is_time = headline.rate == nullptr;
    list.push_back({{"title", headline.title},
                    {"name", headline.row->run_name},
                    {"counter", is_time ? "seconds" : headline.rate},
                    {"value", is_time ? headline.row->iteration_ns / 1e9 : headline.speed},
                    {"incomplete", headline.is_incomplete}});
  }
  return list;
}

Json HealthObject(const Health& health) {
  Json checks = Json::array();
  for (const HealthCheck& check : health.checks) {
    checks.push_back(
        {{"name", check.name}, {"status", CodeOf(check.status)}, {"detail", check.detail}});
  }
  return {{"verdict", health.Verdict()}, {"checks", checks}};
}

std::string ArrayItem(bool first, const Json& item) {
  return (first ? "\n    " : ",\n    ") + Indented(item, 4);
}

class JsonFormat : public Format {
 public:
  explicit JsonFormat(RunInfo info) : info_(std::move(info)) {}

  std::string Header() override {
    return "{\n  \"context\": " + Indented(ContextOf(info_), 2) + ",\n  \"benchmarks\": [";
  }

  std::string Line(const Row& row) override {
    headlines_.Add(row);
    if (info_.checks_health) rows_.push_back(row);
    if (!row.IsSkipped()) return ArrayItem(std::exchange(no_rows_, false), RowObject(row));
    skipped_ += ArrayItem(
        skipped_.empty(),
        {{"name", row.run_name}, {"kind", KindName(row.skip_kind)}, {"reason", row.reason}});
    return "";
  }

  std::string Ending(bool finished) const override {
    std::string summary = "\"headlines\": " + Indented(HeadlineList(headlines_), 2);
    if (info_.checks_health) {
      summary +=
          ",\n  \"health\": " + Indented(HealthObject(JudgeHealth(info_, rows_, finished)), 2);
    }
    return fmt::format("\n  ],\n  \"skipped\": [{}\n  ],\n  {},\n  \"finished\": {}\n}}\n",
                       skipped_, summary, finished);
  }

 private:
  RunInfo info_;
  bool no_rows_ = true;
  std::string skipped_;
  Headlines headlines_;
  std::vector<Row> rows_;  // Kept only for the verdict of --health.
};

}  // namespace

std::unique_ptr<Format> MakeJsonFormat(const RunInfo& info) {
  return std::make_unique<JsonFormat>(info);
}

}  // namespace clgauge
