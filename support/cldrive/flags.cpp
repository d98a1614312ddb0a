#include "support/cldrive/flags.h"

#include <fmt/format.h>

#include <cstdlib>

#include "support/opencl/errors.h"
#include "support/system/text.h"
#include "support/system/usage_error.h"

namespace clgauge::drive {
namespace {

constexpr uint64_t kCheckedDriveRuns = 3;
constexpr int32_t kMostDriveRuns = 1'000'000;

std::vector<FlagSpec> DriveOnlyFlags(DriveOptions& options) {
  KernelSettings& settings = options.settings;
  return {
      SwitchFor("auto", "Work out a launch that stays in bounds and does real work",
                settings.automatic),
      {"envs", "NAME,...", "Devices, as --clinfo names them [all]",
       [&](const FlagValue& v) { options.environments = v.text; }},
      SwitchFor("clinfo", "List the devices", options.list_devices),
      {"num_runs", "N", "Runs of each kernel, at least 3 [30]",
       [&](const FlagValue& v) {
         const int32_t runs = ParseGflagsInteger(v);
         if (runs > kMostDriveRuns)
           throw UsageError(fmt::format("{} is at most {}", v.flag, kMostDriveRuns));
         settings.runs = std::max(runs, 0);
       }},
      {"output_format", "FORMAT", "csv, csv6, pb or pbtxt [csv]",
       [&](const FlagValue& v) {
         const std::string name = v.OneOf({"csv", "csv6", "pb", "pbtxt"});
         options.format = name.starts_with("csv")
                              ? (name == "csv" ? DriveFormat::kCsv : DriveFormat::kCsv6)
                              : (name == "pb" ? DriveFormat::kPb : DriveFormat::kPbText);
       }},
      {"seed", "N", "For the random inputs [1]",
       [&](const FlagValue& v) { settings.seed = v.Count(0, UINT64_MAX); }},
      {"timeout", "SECONDS", "For one launch of a kernel [10]",
       [&](const FlagValue& v) { settings.timeout_seconds = v.Seconds(0.1, 86400); }},
      SwitchFor("strict", "Exit with 1 unless every outcome is PASS", options.strict),
  };
}

}  // namespace

DriveOptions ParseDriveOptions(const std::vector<std::string>& words) {
  DriveOptions options;
  bool help = false;
  bool version = false;
  std::vector<FlagSpec> flags = SharedFlags(options.sources, options.settings);
  for (FlagSpec& flag : DriveOnlyFlags(options)) flags.push_back(std::move(flag));
  flags.push_back(SwitchFor("version", "Print the version", version));
  flags.push_back(SwitchFor("help", "", help));
  const auto [ignored, flag_files] = ParseGflags(flags, words);
  options.flag_files = flag_files;
  Settings& sampling = options.settings.sampling;
  sampling = SettingsFromEnvironment();
  sampling.runs = std::max(options.settings.runs, kCheckedDriveRuns);
  if (version) options.reply = "bench_drive (clgauge) " CLGAUGE_VERSION "\n";
  if (help) {
    options.reply =
        "Times each kernel of OpenCL source files, with cldrive's flags and formats.\n"
        "Usage: bench_drive --srcs=FILE.cl [flags]\n\n" +
        DescribeGflags(flags) +
        "\nWithout --auto, --gsize is 1024 and --lsize is 128.\n"
        "Exit status: 0 whatever the outcomes; 1 the output failed, or --strict; 2 bad usage.\n";
  }
  if (options.reply.empty() && !options.list_devices && options.sources.empty()) {
    throw UsageError(ignored.empty() ? "--srcs is required (see --help)"
                                     : "--srcs is required, as in --srcs=" + ignored.front());
  }
  return options;
}

}  // namespace clgauge::drive
