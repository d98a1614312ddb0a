// The tables with which a run of users' kernels ends.
#pragma once

#include <string>
#include <vector>

#include "support/job/job.h"
#include "support/report/rows.h"

namespace clgauge::drive {

// The built-in cases from which --roofline takes the device's limits.
std::string RooflineCases(bool with_double);

// For each size, the kernels by speed. "" if there is nothing to compare.
std::string SummaryTables(const Job& job, const std::vector<Row>& rows);

}  // namespace clgauge::drive
