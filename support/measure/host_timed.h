// Helpers for workloads that the host clock times: transfers and builds.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "support/measure/session.h"
#include "support/measure/workload.h"

namespace clgauge {

// Times a small upload, and throws a Skip if an upload of `bytes` would far exceed the budget.
void RequireTimeToUpload(Session& session, uint64_t bytes);

struct Stage {
  std::string counter;  // The name of the counter that receives the stage's nanoseconds.
  std::function<void()> run;
};

// A workload whose sample runs `stages` in order. The caller must set its `check`.
Workload StagedWorkload(const Work& work, std::vector<Stage> stages);

}  // namespace clgauge
