// Chooses the devices that the flags ask for. An invalid choice throws a UsageError that lists the
// valid ones.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/opencl/device.h"

namespace clgauge {

struct DeviceFlags {
  std::optional<uint64_t> platform;
  std::optional<std::string> device;
  bool cpu = false;
  bool gpu = false;
  std::string origin = "--device";  // The flag or variable that gave `device`, for messages.
};

struct DeviceChoice {
  std::vector<Device> devices;
  bool several = false;  // "all" or a list was given, even if it comes to one device.
};

// Two lines that describe a platform or a device, and give the number by which to choose it.
std::string Headline(const Platform& platform);
std::string Headline(const Device& device);

// The devices that --platform, --cpu and --gpu allow.
std::vector<Device> EligibleDevices(const std::vector<Platform>& platforms,
                                    const DeviceFlags& flags);

DeviceChoice ChooseDevices(const std::vector<Platform>& platforms, const DeviceFlags& flags);

}  // namespace clgauge
