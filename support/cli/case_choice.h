// Which cases the flags ask for.
#pragma once

#include <vector>

#include "support/cli/options.h"
#include "support/measure/catalogue.h"

namespace clgauge {

// Whether the flags leave the choice to the suite.
bool WantsOverview(const Options& options);

// Throws UsageError if there are none, or if --variant or --size does not suit them.
std::vector<Case> ChooseCases(const Catalogue& catalogue, const Options& options);

}  // namespace clgauge
