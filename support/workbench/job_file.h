// --config: flags from a TOML file.
#pragma once

#include "support/cli/flag_group.h"

namespace clgauge::drive {

// Parsing then throws a UsageError that names the file and the line, for whatever is wrong there.
void AddJobFile(FlagGroup& flags);

}  // namespace clgauge::drive
