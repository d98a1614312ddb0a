// Helps workloads that are timed on the host: transfers and builds.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "support/measure/session.h"
#include "support/measure/workload.h"

namespace clgauge {

// Throws a Skip if, judging by a small one, an upload of `bytes` would far exceed the budget.
void RequireTimeToUpload(Session& session, uint64_t bytes);

struct Stage {
  std::string counter;  // Receives the stage's nanoseconds.
  std::function<void()> run;
};

// A sample runs the stages in order. The caller adds the check.
Workload StagedWorkload(const Work& work, std::vector<Stage> stages);

}  // namespace clgauge
