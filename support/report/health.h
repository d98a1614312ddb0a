// The verdict of --health. It follows from one run's rows and the hardware's limits, and needs no
// baseline.
#pragma once

#include <string>
#include <vector>

#include "support/report/format.h"
#include "support/report/rows.h"

namespace clgauge {

// The filter for the cases of --health, or of its burn-in.
std::string HealthFilter(bool has_burn_in);

struct HealthCheck {
  enum class Status { kOk, kWarning, kFailed, kNotJudged };

  std::string name;
  Status status = Status::kNotJudged;
  std::string detail;
};

struct Health {
  std::vector<HealthCheck> checks;
  bool is_whole = false;

  bool HasFailed() const;
  // "pass", "fail" or "incomplete".
  const char* Verdict() const;
  // A table of the checks, and then the verdict.
  std::string Text() const;
};

// As the result file has it, such as "not_judged".
const char* CodeOf(HealthCheck::Status status);
HealthCheck::Status StatusWithCode(const std::string& code);

// The verdict cannot be "pass" if the run has a filter, if it has not `finished`, or if other work
// on the device prevented a check.
Health JudgeHealth(const RunInfo& run, const std::vector<Row>& rows, bool finished);

}  // namespace clgauge
