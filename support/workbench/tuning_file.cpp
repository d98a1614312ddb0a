#include "support/workbench/tuning_file.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <utility>

#include "support/job/argument.h"
#include "support/job/text_file.h"
#include "support/measure/statistics.h"
#include "support/system/log.h"
#include "support/system/usage_error.h"

namespace clgauge::drive {
namespace {

using T4 = nlohmann::ordered_json;

constexpr uint64_t kLargestTuningFile = kGiB;
constexpr const char* kT4Ending = "\n]}\n";

std::string OnOneLine(const T4& value) {
  return value.dump(-1, ' ', false, T4::error_handler_t::replace);
}

// The defines are sorted, so that the key does not depend on the order of the --tune flags.
std::string KeyOf(const std::string& case_name, Assignment defines) {
  std::sort(defines.begin(), defines.end());
  return fmt::format("{:016x}", Digest(case_name + " " + FormatAssignment(defines)));
}

T4 ValueOf(const std::string& text) {
  const std::optional<double> number = NumberIn(text);
  if (!number) return text;
  const bool whole = *number == std::floor(*number) && std::abs(*number) < 0x1p53;
  return whole ? T4(static_cast<int64_t>(*number)) : T4(*number);
}

Verdict VerdictIn(const T4& result) {
  const T4& ours = result.at("clgauge");
  const auto* words = std::find_if(Verdict::kWords.begin(), Verdict::kWords.end(),
                                   [&](const auto& one) { return ours.at("outcome") == one.ours; });
  if (words == Verdict::kWords.end()) throw std::invalid_argument("an outcome is unknown");
  Verdict verdict{.kind = static_cast<Verdict::Kind>(words - Verdict::kWords.begin())};
  verdict.launch = ours.value("launch", "");
  if (verdict.kind == Verdict::kTimed) {
    verdict.nanoseconds = {1e6 * result.at("measurements").at(0).at("value").get<double>()};
  } else {
    verdict.reason = ours.at("reason");
  }
  return verdict;
}

}  // namespace

TuningFile::TuningFile(std::string path, const Basis& basis, std::string device,
                       double timeout_seconds)
    : path_(std::move(path)), device_(std::move(device)), timeout_seconds_(timeout_seconds) {
  for (const auto& [part, hash] : basis) basis_[part] = fmt::format("{:016x}", hash);
  if (!IsRegularFile(path_) || std::filesystem::is_empty(path_)) return;
  const auto refuse = [&](const std::string& why) {
    throw UsageError(
        fmt::format("--tune-out: {} is not a tuning file, and is left alone: {}", path_, why));
  };
  try {
    const T4 document = T4::parse(ReadText(path_, kLargestTuningFile));
    const T4& results = document.at("results");
    const T4 earlier = document.value("/metadata/clgauge_basis"_json_pointer, T4::object());
    for (const auto& [part, hash] : basis_) {
      if (earlier.value(part, "") != hash) changed_.push_back(part);
    }
    if (earlier.empty()) changed_ = {"tuner"};
    if (!changed_.empty()) return;
    for (const T4& result : results) {
      const T4& ours = result.at("clgauge");
      const Verdict verdict = VerdictIn(result);
      if (verdict.kind == Verdict::kHangs && ours.at("timeout") < timeout_seconds_) continue;
      earlier_[ours.at("key")] = verdict;
      earlier_text_ += (std::exchange(is_empty_, false) ? "\n" : ",\n") + OnOneLine(result);
    }
  } catch (const T4::parse_error& error) {
    refuse(fmt::format("it is not JSON, from byte {}", error.byte));
  } catch (const T4::exception&) {
    refuse("it has no results as --tune-out writes them");
  } catch (const std::exception& error) {
    refuse(error.what());
  }
}

std::optional<Verdict> TuningFile::Earlier(const std::string& case_name,
                                           const Assignment& defines) const {
  const auto found = earlier_.find(KeyOf(case_name, defines));
  return found == earlier_.end() ? std::nullopt : std::optional(found->second);
}

void TuningFile::Open() {
  if (!changed_.empty()) {
    std::string aside;
    for (int i = 1; std::filesystem::exists(aside = fmt::format("{}.{}", path_, i));) ++i;
    std::filesystem::copy_file(path_, aside);
    Log("{} is for another {}, so the search starts afresh; it is kept as {}\n", path_,
        fmt::join(changed_, " and another "), aside);
    changed_.clear();
  }
  const T4 metadata = {
      {"timeunit", "milliseconds"}, {"device", device_}, {"clgauge_basis", basis_}};
  file_.emplace(path_);
  file_->Append(fmt::format(R"({{"schema_version": "1.0.0", "metadata": {}, "results": [{})",
                            OnOneLine(metadata), std::exchange(earlier_text_, {})),
                kT4Ending);
}

void TuningFile::Add(const std::string& case_name, const Assignment& point,
                     const Assignment& defines, const Verdict& verdict) {
  if (!file_) Open();
  T4 configuration = T4::object();
  for (const Assignment* part : {&point, &defines}) {
    for (const auto& [name, value] : *part) configuration[name] = ValueOf(value);
  }
  T4 runtimes = T4::array();
  for (const double time : verdict.nanoseconds) runtimes.push_back(time / 1e6);
  T4 measurements = T4::array();
  if (verdict.kind == Verdict::kTimed) {
    measurements.push_back(
        {{"name", "time"}, {"value", Least(verdict.nanoseconds) / 1e6}, {"unit", "ms"}});
  }
  const T4 result = {
      {"timestamp", fmt::format("{:%Y-%m-%dT%H:%M:%S}+00:00", fmt::gmtime(std::time(nullptr)))},
      {"configuration", configuration},
      {"times", {{"compilation_time", 1e3 * verdict.build_seconds}, {"runtimes", runtimes}}},
      {"invalidity", Verdict::kWords[verdict.kind].t4},
      {"correctness", verdict.kind == Verdict::kTimed ? 1 : 0},
      {"measurements", measurements},
      {"objectives", {"time"}},
      {"clgauge",
       {{"case", case_name},
        {"outcome", Verdict::kWords[verdict.kind].ours},
        {"reason", verdict.reason},
        {"launch", verdict.launch},
        {"timeout", timeout_seconds_},
        {"key", KeyOf(case_name, defines)}}}};
  file_->Append((std::exchange(is_empty_, false) ? "\n" : ",\n") + OnOneLine(result), kT4Ending);
}

}  // namespace clgauge::drive
