// The parts of a run and of its rows, as every table for people words them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/report/format.h"
#include "support/report/text.h"

namespace clgauge {

// The lines "Device ..." and "Driver ...".
std::string DeviceLines(const Device& device, size_t columns);
// Those, the user's context and a table's titles over a rule.
std::string TableHeader(const RunInfo& info, const std::string& titles);
// The width of a table's first column, before `figures`. A few names may be longer.
size_t NameWidth(const RunInfo& info, const std::string& figures);

// With the aggregate's suffix, if it has one.
std::string ShownName(const Row& row);
// None where the row's time says more.
std::optional<Quantity> ShownRate(const Row& row);
// That rate, or else the time, or what an aggregate has in their place.
std::string FigureText(const Row& row);
// Whether the row has a share of the limit and a noise: it is the fixture's, and is no spread.
bool HasSamples(const Row& row);
std::string ShareText(const Row& row);
std::string NoiseText(const Row& row);
// None for a row that is a spread or a fit.
std::vector<Warning> ShownWarnings(const Row& row);
// Those as words, such as "throttled, noisy"; or "".
std::string WarningWords(const Row& row);

// The counters that say more than the figure does: the case's own, and any power.
std::vector<std::string> FurtherCounters(const Row& row);
// "build 1.390 s" for build_ns.
std::string CounterText(const std::string& name, double value);

}  // namespace clgauge
