// Devices under the names that cldrive gives them.
#pragma once

#include <string>
#include <vector>

#include "support/opencl/device.h"

namespace clgauge::drive {

// The strings exactly as the driver reports them, since cldrive does not trim them.
struct DeviceStrings {
  cl_device_type type = 0;
  std::string platform;
  std::string device;
  std::string driver;
  std::string platform_version;

  std::string TypeName() const;
  std::string Version() const;  // "3.0"
  std::string Name() const;     // "CPU|Portable_Computing_Language|...|3.1+debian|3.0"
};

struct Environment {
  Device device;
  DeviceStrings strings;
};

std::vector<Environment> ListEnvironments(const std::vector<Platform>& platforms);

// Returns the devices that a comma-separated list names, or all if it is empty. Throws UsageError.
std::vector<Environment> ChooseEnvironments(const std::vector<Environment>& all,
                                            const std::string& list);

}  // namespace clgauge::drive
