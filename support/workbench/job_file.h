// --config: flags from a TOML file.
#pragma once

#include "support/cli/flag_group.h"

namespace clgauge::drive {

// Adds --config. For any mistake in the file, parsing the command line then throws a UsageError
// that names the file and the line.
void AddJobFile(FlagGroup& flags);

}  // namespace clgauge::drive
