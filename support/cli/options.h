// bench_all's command line.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/drive/user_cases.h"
#include "support/measure/settings.h"
#include "support/report/format.h"

namespace clgauge {

struct DeviceFlags {
  std::optional<uint64_t> platform;
  std::optional<std::string> device;
  bool cpu = false;
  bool gpu = false;
};

struct OutputFlags {
  std::string format = "console";
  std::string file;
  std::string file_format = "json";
  std::optional<bool> colour;
  bool every_counter = false;
  bool report_aggregates_only = false;
  bool display_aggregates_only = false;
  bool clpeak_csv = false;
  TimeUnit time_unit;
  std::map<std::string, std::string> context;
};

struct Options {
  std::vector<std::string> arguments;  // As given, the program first.
  std::string reply;                   // For --help and --version: print this and stop.
  bool list_platforms = false;
  bool list_devices = false;
  bool device_info = false;
  bool list_kernels = false;
  bool list_cases = false;

  std::string filter;
  std::vector<std::string> clpeak_kernels;
  DeviceFlags devices;
  OutputFlags output;
  Settings settings;
  drive::UserKernelFlags user;
};

// Throws UsageError.
Options ParseOptions(const std::vector<std::string>& arguments);

}  // namespace clgauge
