#include "support/cldrive/environment.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/system/usage_error.h"

namespace clgauge::drive {
namespace {

std::string NamePart(std::string text) {
  for (const std::string_view brand : {"Intel(R)", "Xeon(R)"}) {
    for (size_t at = 0; (at = text.find(brand)) != std::string::npos;)
      text.erase(at + brand.size() - 3, 3);
  }
  for (const std::string_view ending : {" CUDA", " OpenCL"}) {
    if (text.ends_with(ending)) text.resize(text.size() - ending.size());
  }
  std::replace(text.begin(), text.end(), ' ', '_');
  text.erase(
      std::unique(text.begin(), text.end(), [](char a, char b) { return a == '_' && b == '_'; }),
      text.end());
  return text;
}

}  // namespace

std::string DeviceStrings::TypeName() const {
  switch (type) {
    case CL_DEVICE_TYPE_CPU:
    case CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_DEFAULT:
      return "CPU";
    case CL_DEVICE_TYPE_GPU:
      return "GPU";
    case CL_DEVICE_TYPE_ACCELERATOR:
      return "Accelerator";
    case CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
        CL_DEVICE_TYPE_ACCELERATOR:
      return "Emulator";
    default:
      return "Unknown";
  }
}

std::string DeviceStrings::Version() const {
  const size_t first =
      std::min(platform_version.find_first_of("0123456789"), platform_version.size());
  return platform_version.substr(first, platform_version.find(' ', first) - first);
}

std::string DeviceStrings::Name() const {
  return fmt::format("{}|{}|{}|{}|{}", TypeName(), NamePart(platform), NamePart(device),
                     NamePart(driver), Version());
}

std::vector<Environment> ListEnvironments(const std::vector<Platform>& platforms) {
  std::vector<Environment> environments;
  for (const Platform& platform : platforms) {
    for (const Device& device : platform.devices) {
      const Device::Verbatim& words = device.verbatim;
      environments.push_back(
          {device, {device.type, words.platform, words.name, words.driver, platform.version}});
    }
  }
  return environments;
}

std::vector<Environment> ChooseEnvironments(const std::vector<Environment>& all,
                                            const std::string& list) {
  std::vector<Environment> chosen;
  // Match the list against the known names instead of splitting it, since a name may hold a comma.
  for (size_t at = 0; (at = list.find_first_not_of(',', at)) != std::string::npos;) {
    const std::string rest = list.substr(at) + ",";
    const auto named = std::find_if(all.begin(), all.end(), [&](const Environment& e) {
      return rest.starts_with(e.strings.Name() + ",");
    });
    if (named == all.end()) {
      std::string known;
      for (const Environment& environment : all) known += "\n  " + environment.strings.Name();
      throw UsageError(fmt::format("--envs: no device is named '{}'. The devices:{}",
                                   rest.substr(0, rest.find(',')),
                                   known.empty() ? " none" : known));
    }
    chosen.push_back(*named);
    at += named->strings.Name().size();
  }
  return chosen.empty() ? all : chosen;
}

}  // namespace clgauge::drive
