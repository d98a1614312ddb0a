// The output formats. Each turns rows into text, and writes nothing itself.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "support/opencl/device.h"
#include "support/opencl/telemetry.h"
#include "support/report/rows.h"

namespace clgauge {

struct RunInfo {
  Device device;
  std::string executable;
  std::map<std::string, std::string> user_context;
  std::vector<std::string> cases;         // That will run, as people read their names.
  std::vector<std::string> own_counters;  // Of all those.
  bool has_aggregates = false;
  uint64_t seed = 0;
  PcieLink link;
};

class Format {
 public:
  virtual ~Format() = default;
  virtual std::string Header() = 0;
  // Skipped cases come here too.
  virtual std::string Line(const Row& row) = 0;
  // What was kept back for the end of the rows. It is given once.
  virtual std::string AfterRows() { return ""; }
  // What would complete the text so far.
  virtual std::string Ending(bool /*finished*/) const { return ""; }
};

struct ConsoleStyle {
  bool colour = false;
  bool every_counter = false;  // Only the detailed table has room for them.
};

std::unique_ptr<Format> MakeConsoleFormat(const RunInfo& info, ConsoleStyle style);
std::unique_ptr<Format> MakeDetailedConsoleFormat(const RunInfo& info, ConsoleStyle style);
std::unique_ptr<Format> MakeJsonFormat(const RunInfo& info);
std::unique_ptr<Format> MakeCsvFormat(const RunInfo& info);

}  // namespace clgauge
