#pragma once

#include <vector>

#include "support/cli/options.h"
#include "support/system/file.h"

namespace clgauge {

// Runs this program once for each device, one after the other so that they do not disturb each
// other, and writes a summary to `out`. Returns the exit status.
int RunOnEachDevice(const Options& options, const std::vector<Device>& devices, OutputFile& out);

}  // namespace clgauge
