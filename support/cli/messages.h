// The messages between the supervisor, which writes the outputs, and the case process, which runs
// the cases; and between the case process and its builder processes.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "support/opencl/device.h"
#include "support/opencl/telemetry.h"
#include "support/report/rows.h"

namespace clgauge::message {

// The supervisor's only message, sent as a case process starts. After a crash, it tells the new
// process what is left to do.
struct Assignment {
  bool is_first = true;
  Device device;
  std::vector<std::string> remaining;
  std::vector<Row> finished_repetitions;  // Of the remaining cases.
  bool may_interleave = true;
};

// The cases that will run. All flags are valid by now, so the supervisor may open the outputs.
struct Agenda {
  Device device;
  std::vector<std::string> cases;
  std::vector<std::string> own_counters;
  PcieLink link;
};

// A DeviceBenchmark begins a repetition. If the process dies now, `row` is reported as failed.
struct Begun {
  Row row;
};

struct Rows {
  std::vector<Row> rows;
  bool ends_case = true;  // False for rows sent before Google Benchmark reports the case.
};

// The last message. An error that follows the Agenda fails the running case, as a crash does.
struct Done {
  int status = 0;
  std::string reply;  // For standard output, in place of rows.
  std::string error;
};

// From the case process to the supervisor.
using Message = std::variant<Agenda, Begun, Rows, Done>;

// Asks a builder process to build these cases' programs. It replies with an empty Batch.
struct Batch {
  std::vector<std::string> cases;
};

}  // namespace clgauge::message
