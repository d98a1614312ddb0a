#include "support/opencl/device_choice.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/system/log.h"
#include "support/system/text.h"
#include "support/system/usage_error.h"

namespace clgauge {
namespace {

std::vector<Device> AllDevices(const std::vector<Platform>& platforms) {
  std::vector<Device> devices;
  for (const Platform& platform : platforms) {
    devices.insert(devices.end(), platform.devices.begin(), platform.devices.end());
  }
  return devices;
}

template <typename Choice>
[[noreturn]] void RefuseChoice(const std::string& problem, const char* kind,
                               const std::vector<Choice>& choices) {
  std::string list;
  for (const Choice& choice : choices) list += Headline(choice);
  list.pop_back();  // The last newline.
  throw UsageError(fmt::format("{}. The {} are:\n{}", problem, kind, list));
}

// A number is an index within --platform if that is given, and otherwise among all devices. Other
// text is searched for in the devices' names, then their board names, then their platform names.
const Device* FindDevice(const std::vector<Device>& devices, const std::string& wanted,
                         const DeviceFlags& flags) {
  if (wanted.empty()) return nullptr;
  const bool is_number = wanted.find_first_not_of("-0123456789") == std::string::npos;
  for (const Device& device : devices) {
    const int number = flags.platform ? device.index_in_platform : device.index;
    if (wanted == std::to_string(number)) return &device;
  }
  // A long number such as "4090" may be part of a name, but a mistaken index "1" must not match
  // "H100".
  if (is_number && (wanted.size() < 3 || wanted.front() == '-')) return nullptr;
  for (const auto text : {&Device::name, &Device::board, &Device::platform}) {
    for (const Device& device : devices) {
      if (Lowercase(device.*text).find(Lowercase(wanted)) != std::string::npos) return &device;
    }
  }
  return nullptr;
}

// The first GPU that works, else the first device that does, else the last, whose cases will fail.
Device DefaultDevice(std::vector<Device> devices) {
  std::stable_partition(devices.begin(), devices.end(), std::mem_fn(&Device::IsGpu));
  for (size_t i = 0; i + 1 < devices.size(); ++i) {
    const std::string problem = devices[i].TryContext();
    if (problem.empty()) return devices[i];
    Log("Skipping device {} ({}): {}\n", devices[i].index, devices[i].Title(), problem);
  }
  return devices.back();
}

}  // namespace

std::string Headline(const Platform& platform) {
  return fmt::format("{}: {} ({} device{})\n   {}\n", platform.index, platform.name,
                     platform.devices.size(), platform.devices.size() == 1 ? "" : "s",
                     platform.problem.empty() ? platform.version : platform.problem);
}

std::string Headline(const Device& device) {
  return fmt::format("{}: {} ({})\n   {} {}; --platform {} --device {}\n", device.index,
                     device.Title(), device.TypeName(), device.platform, device.driver,
                     device.platform_index, device.index_in_platform);
}

std::vector<Device> EligibleDevices(const std::vector<Platform>& platforms,
                                    const DeviceFlags& flags) {
  const std::vector<Device> all = AllDevices(platforms);
  if (all.empty()) throw UsageError("no OpenCL device was found");
  if (flags.platform && *flags.platform >= platforms.size()) {
    RefuseChoice(fmt::format("there is no platform {}", *flags.platform), "platforms", platforms);
  }
  std::vector<Device> devices = flags.platform ? platforms[*flags.platform].devices : all;
  std::erase_if(devices, [&](const Device& device) {
    return (flags.cpu && !device.IsCpu()) || (flags.gpu && !device.IsGpu());
  });
  if (devices.empty()) {
    const char* kind = flags.cpu ? "CPU" : flags.gpu ? "GPU" : "usable device";
    const std::string where = flags.platform ? fmt::format(" on platform {}", *flags.platform) : "";
    RefuseChoice(fmt::format("there is no {}{}", kind, where), "devices", all);
  }
  return devices;
}

DeviceChoice ChooseDevices(const std::vector<Platform>& platforms, const DeviceFlags& flags) {
  const std::vector<Device> eligible = EligibleDevices(platforms, flags);
  if (!flags.device) return {{DefaultDevice(eligible)}};
  if (*flags.device == "all") return {eligible, true};
  // Try the whole text as one name first, since a name may contain commas.
  if (const Device* device = FindDevice(eligible, *flags.device, flags)) return {{*device}};

  std::vector<std::string> list = SplitList(*flags.device);
  if (list.empty()) list = {*flags.device};
  DeviceChoice choice{.several = true};
  for (const std::string& wanted : list) {
    const Device* device = FindDevice(eligible, wanted, flags);
    if (device == nullptr) {
      RefuseChoice(fmt::format("no device matches {} '{}'", flags.origin, wanted), "devices",
                   AllDevices(platforms));
    }
    std::erase_if(choice.devices,
                  [&](const Device& other) { return other.index == device->index; });
    choice.devices.push_back(*device);
  }
  return choice;
}

}  // namespace clgauge
