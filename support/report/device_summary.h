// What a device can do, on one screen and in plain ASCII, so that it can be pasted anywhere.
#pragma once

#include <string>
#include <vector>

#include "support/opencl/device.h"
#include "support/report/rows.h"

namespace clgauge {

inline constexpr size_t kSummaryColumns = 80;

// `limiting_flags` are the flags on the command line that may have kept the device from its best.
std::string DeviceSummary(const Device& device, const std::vector<Row>& rows, double seconds,
                          const std::vector<std::string>& limiting_flags);

}  // namespace clgauge
