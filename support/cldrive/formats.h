// cldrive's output formats.
#pragma once

#include <string>
#include <vector>

#include "support/cldrive/environment.h"
#include "support/job/source_file.h"
#include "support/workbench/protocol.h"

namespace clgauge::drive {

struct KernelReport {
  KernelInfo kernel;  // Nameless in the row of a program that did not build.
  KernelOutcome outcome = KernelOutcome::kPass;
  LaunchSpec launch;
  std::vector<KernelRun> runs;
};

// One source on one device.
struct InstanceReport {
  size_t index = 0;
  const SourceFile& source;
  const Environment& environment;
  const KernelSettings& settings;
  KernelOutcome outcome = KernelOutcome::kPass;
  std::vector<KernelReport> kernels;
};

enum class DriveFormat { kCsv, kCsv6, kPb, kPbText };

// For the two CSV formats, whose rows are written as each kernel finishes.
std::string CsvHeader(DriveFormat format);
std::string CsvRows(DriveFormat format, const InstanceReport& instance, const KernelReport& report);

// For the two protobuf formats. Instances written one after another make one message.
std::string ProtobufHeader(DriveFormat format);
std::string ProtobufInstance(DriveFormat format, const InstanceReport& instance);

}  // namespace clgauge::drive
