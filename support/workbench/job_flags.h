// The flags that make a Job.
#pragma once

#include "support/cli/flag_group.h"
#include "support/job/job.h"

namespace clgauge::drive {

void AddJobFlags(FlagGroup& flags, Job& job);
// Completes the job after all flags are parsed. Throws UsageError if they contradict each other.
void FinishJob(const CLI::App& parsed, const Settings& settings, Job& job);

}  // namespace clgauge::drive
