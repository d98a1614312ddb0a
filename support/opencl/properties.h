// Everything that a device says about itself, decoded.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "support/opencl/device.h"

namespace clgauge {

struct Property {
  using Value =
      std::variant<bool, uint64_t, std::string, std::vector<uint64_t>, std::vector<std::string>>;

  std::string name;  // The name of the OpenCL constant, such as "CL_DEVICE_NAME".
  Value value;
  bool counts_bytes = false;
};

// The core properties and the vendors' own, as far as the device answers them.
std::vector<Property> PropertiesOf(const Device& device);

}  // namespace clgauge
