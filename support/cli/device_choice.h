// Which devices the flags ask for. A wrong choice throws a UsageError that lists the right ones.
#pragma once

#include <vector>

#include "support/cli/options.h"
#include "support/opencl/device.h"

namespace clgauge {

struct DeviceChoice {
  std::vector<Device> devices;
  bool several = false;  // "all" or a list was given, even if it comes to one device.
};

// Those that --platform, --cpu and --gpu leave.
std::vector<Device> EligibleDevices(const std::vector<Platform>& platforms,
                                    const DeviceFlags& flags);

DeviceChoice ChooseDevices(const std::vector<Platform>& platforms, const DeviceFlags& flags);

}  // namespace clgauge
