// Holds a job's flags against its sources, before anything runs. All throw UsageError.
#pragma once

#include <string>
#include <vector>

#include "support/job/job.h"
#include "support/workbench/worker_client.h"

namespace clgauge::drive {

// With the headers and the -D options, as one text.
std::string TextWithHeaders(const Job& job, const SourceFile& source);

// Up to `count` configurations of the first size, from the first one on; at least one.
std::vector<Assignment> SpreadOverSpace(const Job& job, size_t count);

// That each --tune can have an effect.
void CheckTunedDefines(const Job& job, const std::vector<SourceFile>& sources);

// For sources that do not build with `defines`, as when one replaces a parameter's name. Leaves the
// driver with those.
void CheckThatNoParameterIsTuned(const Job& job, WorkerClient& driver, const Assignment& defines);

// Logs each file of data that seems to hold its numbers as text. Throws nothing.
void WarnOfTextFiles(const Job& job);

// That --sweep, --gsize and --lsize name only what the chosen kernels and the reference have.
void CheckNamesOfKernels(const Job& job, WorkerClient& driver, const KernelInfo* reference);

}  // namespace clgauge::drive
