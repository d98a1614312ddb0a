// The tables that are printed at the end of a run of users' kernels.
#pragma once

#include <string>
#include <vector>

#include "support/job/job.h"
#include "support/report/rows.h"

namespace clgauge::drive {

// Returns a filter for the built-in cases from which --roofline takes the device's limits.
std::string RooflineCases(bool with_double);

// Returns a table for each sweep point, fastest kernel first, or "" if there is nothing to compare.
std::string SummaryTables(const Job& job, const std::vector<Row>& rows);

}  // namespace clgauge::drive
