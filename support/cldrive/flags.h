// bench_drive's command line.
#pragma once

#include <string>
#include <vector>

#include "support/cldrive/formats.h"
#include "support/cldrive/gflags.h"
#include "support/workbench/protocol.h"

namespace clgauge::drive {

struct DriveOptions {
  std::string reply;  // For --help and --version: print this and stop.
  bool list_devices = false;
  bool strict = false;
  std::vector<std::string> sources;
  std::vector<std::string> flag_files;
  std::string environments;
  DriveFormat format = DriveFormat::kCsv;
  KernelSettings settings;
};

// `words` are the arguments after the program's name. Throws UsageError.
DriveOptions ParseDriveOptions(const std::vector<std::string>& words);

}  // namespace clgauge::drive
