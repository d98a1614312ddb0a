#include "support/report/health.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>

#include "support/measure/statistics.h"
#include "support/report/row_text.h"
#include "support/system/text.h"
#include "support/system/units.h"

namespace clgauge {
namespace {

using Status = HealthCheck::Status;
using RowList = std::vector<Row>;

constexpr std::array kStatusCodes = {"ok", "warning", "failed", "not_judged"};
constexpr std::array kStatusWords = {"ok", "warning", "FAILED", "not judged"};

// A sound H100 reaches over 90% of its limits, and a card that its hardware slows down under 50%.
constexpr double kLeastPercent = 60;
// For limits that no real card has confirmed. RDNA 3 reaches half of its own if the compiler pairs
// no instructions.
constexpr double kLeastUnconfirmedPercent = 40;
// Sound hosts reach 40 to 90% of their link.
constexpr double kLeastPercentOfLink = 25;
constexpr double kLeastShareOfBurst = 0.5;
constexpr double kSteadyShareOfBurst = 0.9;
constexpr size_t kIntervalsOfBurst = 3;

constexpr const char* kBurnInCases = "health/burn_in/";
constexpr const char* kBusyDetail = "the device is busy with other work";

RowList RowsOf(const RowList& rows, std::string_view prefix) {
  RowList found = rows;
  std::erase_if(found, [&](const Row& row) { return !row.name.starts_with(prefix); });
  return found;
}

double ValueOf(const Row& row, const std::string& counter) {
  return row.IsMeasured() && row.counters.contains(counter) ? row.counters.at(counter) : 0;
}

double RateOf(const Row& row) { return ValueOf(row, std::string(MainRateName(row.counters))); }

std::string Counted(double count, const char* noun) {
  return fmt::format("{:.0f} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string EndOf(const Row& interval) { return interval.name.substr(interval.name.find(':') + 1); }

// How one rate went during a burn-in. The burst shows what the hardware can do, even where its
// limit is not known.
struct Course {
  Course(const RowList& intervals, const char* counter) {
    const auto is_slower = [&](const Row& a, const Row& b) {
      return ValueOf(a, counter) < ValueOf(b, counter);
    };
    burst = *std::max_element(intervals.begin(),
                              intervals.begin() + std::min(kIntervalsOfBurst, intervals.size()),
                              is_slower);
    worst = *std::min_element(intervals.begin(), intervals.end(), is_slower);
    RowList last(intervals.end() - DivideUp(intervals.size(), 4), intervals.end());
    std::sort(last.begin(), last.end(), is_slower);
    sustained = last[last.size() / 2];

    const auto share = [&](const Row& row) {
      return ValueOf(row, counter) / ValueOf(burst, counter);
    };
    const double lasting =
        std::min(share(sustained), share(intervals.back()) < kLeastShareOfBurst ? 0.0 : 1.0);
    if (lasting < kSteadyShareOfBurst) {
      size_t from = intervals.size() - 1;
      while (from > 0 && share(intervals[from - 1]) < kSteadyShareOfBurst) --from;
      status = lasting < kLeastShareOfBurst ? Status::kFailed : Status::kWarning;
      remark = fmt::format("slower from {} s on, down to {:.0f}%", EndOf(intervals[from]),
                           100 * share(worst));
    } else if (share(worst) < kLeastShareOfBurst) {
      status = Status::kWarning;
      remark = fmt::format("dipped to {:.0f}% at {} s", 100 * share(worst), EndOf(worst));
    }
  }

  Row burst;      // The best of the first intervals.
  Row sustained;  // The median of the last quarter.
  Row worst;
  Status status = Status::kOk;
  std::string remark;
};

class Examiner {
 public:
  Examiner(const Device& device, const RowList& rows)
      : device_(device), rows_(RepresentativeRows(rows)) {
    for (const Row& row : RowsOf(rows_, "health/sensors")) sensors_ = row;
  }

  std::vector<HealthCheck> Checks() const {
    const double least = device_.nvidia_capability > 0 ? kLeastPercent : kLeastUnconfirmedPercent;
    std::vector<HealthCheck> checks = {Results()};
    for (const std::optional<HealthCheck>& check :
         {BurnIn(least), RateCheck("float", "peak/float", least),
          AtWorstWarning(RateCheck("double", "peak/double", kLeastUnconfirmedPercent)),
          AtWorstWarning(RateCheck("matrix units", "tensor/", kLeastUnconfirmedPercent)),
          RateCheck("memory read", "bandwidth/read/", least),
          CopyCheck("copy to device", "transfer/h2d/"), CopyCheck("copy to host", "transfer/d2h/"),
          Memory()}) {
      if (check) checks.push_back(*check);
    }
    checks.insert(checks.end(), {Clock(), Link(), Ecc()});
    return checks;
  }

 private:
  double Sensor(const char* name) const { return ValueOf(sensors_, name); }

  bool HasEccErrors() const { return Sensor("ecc_corrected") + Sensor("ecc_uncorrected") > 0; }

  HealthCheck Results() const {
    RowList failed = rows_;
    std::erase_if(failed, [](const Row& row) { return !row.IsFailed(); });
    if (!failed.empty()) {
      return {
          "results", Status::kFailed,
          fmt::format("{} failed, first {}: {}{}", Counted(failed.size(), "case"), failed[0].name,
                      failed[0].reason, HasEccErrors() ? "; likely cause: ECC errors" : "")};
    }
    const auto measured = std::ranges::count_if(rows_, &Row::IsMeasured);
    if (measured == 0) return {"results", Status::kFailed, "no case could be measured"};
    return {"results", Status::kOk, Counted(measured, "case") + " verified"};
  }

  // Why a row's rate may be low, as an ending for a check's detail.
  std::string CausesIn(const Row& row) const {
    std::vector<std::string> causes;
    const Warnings& warnings = row.facts.warnings;
    if (warnings.contains(Warning::kBusy) || IsBusy()) causes.emplace_back("busy with other work");
    if (warnings.contains(Warning::kThrottled))
      causes.push_back("throttled (" + warnings.at(Warning::kThrottled) + ")");
    if (const double mhz = ValueOf(row, "clock_mhz"); mhz > 0 && mhz < 0.8 * device_.clock_mhz) {
      causes.push_back(fmt::format("a clock of {:.0f} MHz", mhz));
    }
    if (row.name.starts_with("transfer/") && Link().status == Status::kWarning)
      causes.emplace_back("the PCIe link");
    if (row.name.starts_with("bandwidth/") && HasEccErrors()) causes.emplace_back("ECC errors");
    return causes.empty() ? "" : fmt::format("; likely cause: {}", fmt::join(causes, ", "));
  }

  // A CPU's load is each row's own matter, since it comes and goes.
  bool IsBusy() const {
    return std::ranges::any_of(
        rows_, [](const Row& row) { return row.IsSkipped() && row.skip_kind == SkipKind::kBusy; });
  }

  // The fastest of those cases, or else one that says why there is no figure.
  std::optional<Row> BestOf(std::string_view cases) const {
    std::optional<Row> best;
    const auto rank = [](const Row& row) {
      return std::tuple(RateOf(row), row.IsFailed(), row.skip_kind);
    };
    for (const Row& row : RowsOf(rows_, cases)) {
      if (!best || rank(row) > rank(*best)) best = row;
    }
    return best;
  }

  static HealthCheck Unmeasured(const char* name, const Row& row) {
    if (row.IsFailed()) return {name, Status::kFailed, row.reason};
    return {name, Status::kNotJudged,
            row.skip_kind == SkipKind::kBusy ? kBusyDetail
                                             : row.reason.substr(0, row.reason.find(':'))};
  }

  HealthCheck AgainstLimit(const char* name, const Row& row, double percent, double least,
                           const char* limit) const {
    if (row.IsSkipped() && row.skip_kind == SkipKind::kTime && device_.IsGpu())
      return {name, Status::kFailed, "too slow to measure: " + row.reason};
    if (!row.IsMeasured()) return Unmeasured(name, row);
    if (percent == 0)
      return {name, Status::kNotJudged, fmt::format("{}; {} is not known", FigureText(row), limit)};
    const std::string figure = fmt::format("{}, {:.0f}% of {}", FigureText(row), percent, limit);
    if (row.facts.warnings.contains(Warning::kAboveLimit))
      return {name, Status::kWarning, figure + "; the time or the limit is wrong"};
    if (percent >= least) return {name, Status::kOk, figure};
    return {name, Status::kFailed, figure + CausesIn(row)};
  }

  std::optional<HealthCheck> RateCheck(const char* name, std::string_view cases,
                                       double least) const {
    const std::optional<Row> row = BestOf(cases);
    if (!row) return std::nullopt;
    return AgainstLimit(name, *row, ValueOf(*row, "pct_of_peak"), least, "the limit");
  }

  // Some sound models, such as the H20, have a fraction of their design's double and matrix units.
  // A wrong result there still fails the check of results.
  static std::optional<HealthCheck> AtWorstWarning(std::optional<HealthCheck> check) {
    if (check && check->status == Status::kFailed) check->status = Status::kWarning;
    return check;
  }

  std::optional<HealthCheck> CopyCheck(const char* name, std::string_view cases) const {
    const std::optional<Row> row = BestOf(cases);
    if (!row) return std::nullopt;
    // A lane carries about 0.25 GB/s in the first generation, and twice as much in each later one.
    const double limit =
        Sensor("pcie_max_generation") == 0
            ? 0
            : 0.123e9 * std::exp2(Sensor("pcie_max_generation")) * Sensor("pcie_max_width");
    return AgainstLimit(name, *row, limit > 0 ? 100 * RateOf(*row) / limit : 0, kLeastPercentOfLink,
                        "the link's limit");
  }

  std::optional<HealthCheck> Memory() const {
    const std::optional<Row> row = BestOf("health/memory");
    if (!row) return std::nullopt;
    if (!row->IsMeasured()) return Unmeasured("memory", *row);
    const std::string detail = fmt::format("{} of {} written and read back", FigureText(*row),
                                           FormatBytes(device_.global_memory));
    if (!row->facts.warnings.contains(Warning::kBusy))
      return HealthCheck{"memory", Status::kOk, detail};
    return HealthCheck{"memory", Status::kWarning, detail + "; other work holds most of the rest"};
  }

  std::optional<HealthCheck> BurnIn(double least) const {
    const RowList intervals = RowsOf(rows_, kBurnInCases);
    if (intervals.empty()) return std::nullopt;
    for (const Row& row : intervals) {
      if (row.IsFailed()) return Unmeasured("burn-in", row);
      if (row.IsSkipped())
        return HealthCheck{
            "burn-in", Status::kFailed,
            fmt::format("no load in the interval to {} s: {}", EndOf(row), row.reason)};
    }
    const Course arithmetic(intervals, "flops");
    const double percent = ValueOf(arithmetic.sustained, "pct_of_peak");
    std::string detail = fmt::format(
        "{} up to {} s; {} at first, {} sustained", Counted(intervals.size(), "interval"),
        EndOf(intervals.back()), FigureText(arithmetic.burst), FigureText(arithmetic.sustained));
    if (percent > 0) detail += fmt::format(", {:.0f}% of the limit", percent);
    Status status = percent > 0 && percent < least ? Status::kFailed : Status::kOk;
    Row slowest = arithmetic.sustained;
    for (const auto& [counter, name] : {std::pair("matrix_flops", "matrix units"),
                                        {"bytes_per_second", "memory"},
                                        {"flops", "arithmetic"}}) {
      if (ValueOf(intervals.front(), counter) == 0) continue;  // The device has no such load.
      const Course course(intervals, counter);
      if (course.status == Status::kOk) continue;
      status = std::max(status, course.status);
      detail += fmt::format("; {} {}", name, course.remark);
      slowest = course.worst;
    }
    if (slowest.facts.warnings.contains(Warning::kBusy))
      status = std::max(status, Status::kWarning);
    return HealthCheck{"burn-in", status,
                       status == Status::kOk ? detail : detail + CausesIn(slowest)};
  }

  // The matrix units take a sound card to its power cap, so their cases do not count.
  HealthCheck Clock() const {
    std::vector<double> clocks;
    std::set<std::string> causes;
    double hottest = 0;
    for (const Row& row : rows_) {
      if (row.name.starts_with("tensor/") || row.name.starts_with("matmul/") ||
          row.name.starts_with("transfer/"))
        continue;
      if (const double mhz = ValueOf(row, "clock_mhz"); mhz > 0) clocks.push_back(mhz);
      if (row.facts.warnings.contains(Warning::kThrottled))
        causes.insert(row.facts.warnings.at(Warning::kThrottled));
      hottest = std::max(hottest, ValueOf(row, "temperature_c"));
    }
    if (clocks.empty()) return {"clock", Status::kNotJudged, "no sensor gives it"};
    std::string detail = fmt::format("{:.0f} MHz at the lowest", Least(clocks));
    if (hottest > 0) detail += fmt::format(", {:.0f} C at the hottest", hottest);
    if (causes.empty()) return {"clock", Status::kOk, detail};
    return {"clock", Status::kWarning,
            fmt::format("{}; throttled ({})", detail, fmt::join(causes, "; "))};
  }

  HealthCheck Link() const {
    const std::pair now(Sensor("pcie_generation"), Sensor("pcie_width"));
    const std::pair most(Sensor("pcie_max_generation"), Sensor("pcie_max_width"));
    if (std::min({now.first, now.second, most.first, most.second}) == 0)
      return {"PCIe link", Status::kNotJudged, "no sensor gives it"};
    const std::string link =
        fmt::format("generation {:.0f}, {}", now.first, Counted(now.second, "lane"));
    if (now.first >= most.first && now.second >= most.second)
      return {"PCIe link", Status::kOk, link};
    return {"PCIe link", Status::kWarning,
            fmt::format("{}; its maximum is generation {:.0f}, {}", link, most.first,
                        Counted(most.second, "lane"))};
  }

  HealthCheck Ecc() const {
    if (!sensors_.counters.contains("ecc_uncorrected"))
      return {"ECC", Status::kNotJudged, "it is off, or no sensor gives it"};
    const double corrected = Sensor("ecc_corrected");
    const double uncorrected = Sensor("ecc_uncorrected");
    return {"ECC",
            uncorrected > 0 ? Status::kFailed
            : corrected > 0 ? Status::kWarning
                            : Status::kOk,
            fmt::format("{} and {:.0f} uncorrected since the driver was loaded",
                        Counted(corrected, "corrected error"), uncorrected)};
  }

  const Device& device_;
  RowList rows_;
  Row sensors_;
};

}  // namespace

std::string HealthFilter(bool has_burn_in) {
  if (has_burn_in) return "^health/";
  return "^(peak/(float4|float16|double4)|tensor/[a-z]+_f16|transfer/(h2d|d2h)/pinned/"
         "bytes:33554432|"
         "bandwidth/read/float4|matmul/tuned/n:1024|health/.*)$";
}

const char* CodeOf(Status status) { return kStatusCodes[static_cast<size_t>(status)]; }

Status StatusWithCode(const std::string& code) {
  const auto found = std::find(kStatusCodes.begin(), kStatusCodes.end() - 1, code);
  return static_cast<Status>(found - kStatusCodes.begin());
}

bool Health::HasFailed() const {
  return std::ranges::any_of(checks,
                             [](const HealthCheck& one) { return one.status == Status::kFailed; });
}

const char* Health::Verdict() const {
  return HasFailed() ? "fail" : is_whole ? "pass" : "incomplete";
}

std::string Health::Text() const {
  const Table table({Table::Left(16), Table::Left(12)});
  std::string text = Table::EndLine(table.Padded({"Health check", "Result"}) + "Detail");
  for (const HealthCheck& check : checks) {
    text += table.Padded({check.name, kStatusWords[static_cast<size_t>(check.status)]}) +
            Wrap(Printable(check.detail), table.Width(), table.Width()) + "\n";
  }
  return text + fmt::format("Verdict: {}\n", Verdict());
}

Health JudgeHealth(const RunInfo& run, const std::vector<Row>& rows, bool finished) {
  const std::vector<HealthCheck> checks = Examiner(run.device, rows).Checks();
  // A check that other work prevented might have failed on an idle device.
  const bool was_prevented = std::ranges::count(checks, kBusyDetail, &HealthCheck::detail) > 0;
  return {checks, finished && !run.has_filter && !was_prevented};
}

}  // namespace clgauge
