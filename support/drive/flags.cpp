#include "support/drive/flags.h"

#include <fmt/format.h>

#include <cstdlib>

#include "support/opencl/errors.h"
#include "support/system/text.h"
#include "support/system/usage_error.h"

namespace clgauge::drive {
namespace {

constexpr uint64_t kCheckedDriveRuns = 3;
constexpr int32_t kMostDriveRuns = 1'000'000;

// Adds the flag's name to what a parser says of its value.
template <typename Parser>
auto ParseNaming(const FlagValue& value, Parser parse) {
  try {
    return parse(value.text);
  } catch (const UsageError& error) {
    throw UsageError(value.flag + ": " + error.what());
  }
}

Gflag SwitchFor(const char* name, const char* help, bool& target) {
  return {name, "", help, [&target](const FlagValue& value) { target = value.Truth(); }};
}

std::vector<Gflag> DriveOnlyFlags(DriveOptions& options) {
  DriveSettings& settings = options.settings;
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

Sizes LaunchSizes(const FlagValue& value) {
  Sizes sizes = ParseNaming(value, ParseSizes);
  if (CountOf(sizes) <= INT32_MAX) return sizes;
  throw UsageError(fmt::format("{}: {} is beyond the limit of {} work-items", value.flag,
                               value.text, INT32_MAX));
}

std::vector<Gflag> SharedFlags(std::vector<std::string>& sources, DriveSettings& settings) {
  return {
      {"srcs", "A.cl,B.cl", "The kernels' source files",
       [&](const FlagValue& v) { sources = SplitList(v.text); }},
      {"cl_build_opt", "OPTIONS", "For the OpenCL compiler, such as -DN=64",
       [&](const FlagValue& v) { settings.build_options = v.text; }},
      {"kernel", "NAME,...", "Only these kernels of --srcs",
       [&](const FlagValue& v) { settings.kernels = SplitList(v.text); }},
      {"gsize", "N|NxN|NxNxN", "Global size",
       [&](const FlagValue& v) { settings.given.global = LaunchSizes(v); }},
      {"lsize", "N|NxN|NxNxN", "Work-group size",
       [&](const FlagValue& v) { settings.given.local = LaunchSizes(v); }},
      {"arg", "NAME=SETTING", "A scalar (n=512) or a buffer (A=len:4096,fill:index)",
       [&](const FlagValue& v) { settings.given.args.push_back(ParseNaming(v, ParseArgSpec)); }},
      {"dump", "FOLDER", "Save the outputs there, as KERNEL.ARGUMENT.bin",
       [&](const FlagValue& v) { settings.dump_folder = v.text; }},
      {"dump_format", "bin|npy", "Raw bytes, or NumPy's files [bin]",
       [&](const FlagValue& v) {
         settings.dump_suffix = "." + v.OneOf({"bin", "npy"});
       }},
      SwitchFor("precheck", "Refuse a launch that overruns in simulation [true]",
                settings.precheck),
      {"guard", "auto|pages|zones", "What surrounds buffers [pages on a CPU, else zones]",
       [&](const FlagValue& v) {
         const std::string kind = v.OneOf({"auto", "pages", "zones"});
         settings.guard = kind == "auto"    ? Guard::kByDevice
                          : kind == "pages" ? Guard::kPages
                                            : Guard::kZones;
       }},
  };
}

DriveOptions ParseDriveOptions(const std::vector<std::string>& words) {
  DriveOptions options;
  bool help = false;
  bool version = false;
  std::vector<Gflag> flags = SharedFlags(options.sources, options.settings);
  for (Gflag& flag : DriveOnlyFlags(options)) flags.push_back(std::move(flag));
  flags.push_back(SwitchFor("version", "Print the version", version));
  for (const char* name : {"help", "helpfull", "helpshort", "helpxml", "helppackage"}) {
    flags.push_back(SwitchFor(name, "", help));
  }
  for (const char* name : {"helpon", "helpmatch"}) {
    flags.push_back({name, "TEXT", "", [&](const FlagValue&) { help = true; }});
  }
  for (const char* name : {"tab_completion_word", "tab_completion_columns"}) {
    flags.push_back({name, "TEXT", "", [](const FlagValue&) {}});
  }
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
