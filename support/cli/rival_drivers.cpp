#include "support/cli/rival_drivers.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <utility>

#include "support/opencl/errors.h"
#include "support/report/listings.h"
#include "support/system/process.h"

namespace clgauge {
namespace {

constexpr const char* kVendorsVariable = "OCL_ICD_VENDORS";

std::set<std::filesystem::path> DriverFiles() {
  const char* given = std::getenv(kVendorsVariable);
  std::set<std::filesystem::path> files;
  std::error_code not_a_folder;
  for (const auto& entry : std::filesystem::directory_iterator(
           given != nullptr && *given != '\0' ? given : "/etc/OpenCL/vendors", not_a_folder)) {
    if (entry.path().extension() == ".icd") files.insert(std::filesystem::absolute(entry.path()));
  }
  return files;
}

bool AreRivals(const std::set<std::filesystem::path>& files) {
  std::set<std::string> libraries;
  std::set<std::string> stems;
  for (const auto& file : files) {
    std::string library;
    std::getline(std::ifstream(file), library);
    libraries.insert(library);
    const std::string name = std::filesystem::path(library).filename();
    stems.insert(name.substr(0, name.find(".so")));
  }
  return stems.size() < libraries.size();
}

void AskDriver(const std::filesystem::path& file, std::vector<Platform>& platforms,
               int& next_index) {
  SetEnvironment(kVendorsVariable, file);
  std::string listing;
  const ProcessEnd end =
      RunProcess({OwnExecutable(), "--list-devices", "--benchmark_format=json"}, &listing);
  const int first = static_cast<int>(platforms.size());
  if (end.status != 0 || end.signal != 0) {
    platforms.push_back(
        {.index = first, .name = file, .problem = "listing it ended with " + Describe(end)});
    return;
  }
  for (Device device : ParseDeviceList(listing)) {
    if (device.index_in_platform == 0) {
      platforms.push_back(
          {.index = static_cast<int>(platforms.size()), .name = device.platform, .version = file});
    }
    device.driver_file = file;
    device.index_in_driver = std::exchange(device.index, next_index++);
    device.platform_index = platforms.back().index;
    platforms.back().devices.push_back(device);
  }
}

}  // namespace

std::vector<Platform> FindPlatforms() {
  const std::set<std::filesystem::path> files = DriverFiles();
  if (!AreRivals(files)) return DiscoverPlatforms();
  std::vector<Platform> platforms;
  int next_index = 0;
  for (const auto& file : files) AskDriver(file, platforms, next_index);

  return platforms;
}

void RestoreDrivers(const Device& device) {
  if (device.driver_file.empty()) return;
  SetEnvironment(kVendorsVariable, std::filesystem::path(device.driver_file).parent_path());
}

Device Open(const Device& device) {
  if (device.driver_file.empty()) return device;
  SetEnvironment(kVendorsVariable, device.driver_file);
  for (const Platform& platform : DiscoverPlatforms()) {
    for (const Device& opened : platform.devices) {
      if (opened.index == device.index_in_driver) return opened;
    }
  }
  throw UsageError(device.name + " has gone from " + device.driver_file);
}

}  // namespace clgauge
