// What passes between the supervisor, which writes the outputs, and the process that runs cases.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "support/opencl/device.h"
#include "support/opencl/telemetry.h"
#include "support/report/rows.h"

namespace clgauge::message {

// The supervisor's one message, which comes first. A later process gets what the earlier ones did.
struct Assignment {
  bool is_first = true;
  Device device;
  std::vector<std::string> remaining;
  std::vector<Row> finished_repetitions;  // Of those cases.
  bool may_interleave = true;
};

// Starts --timeout anew, or ends it.
struct Heartbeat {
  bool timed = true;
};

// Every flag is accepted, so the outputs may be opened.
struct Agenda {
  Device device;
  std::vector<std::string> cases;
  std::vector<std::string> own_counters;
  PcieLink link;
};

// A DeviceBenchmark begins a repetition, which gets this row if the process dies in it.
struct Begun {
  Row row;
};

struct Rows {
  std::vector<Row> rows;
  bool ends_case = true;  // False for rows that are sent ahead of the library's report.
};

// The last message. After the agenda, an error costs the running case, as a crash does.
struct Done {
  int status = 0;
  std::string reply;  // For standard output, in place of rows.
  std::string error;
};

using Message = std::variant<Assignment, Heartbeat, Agenda, Begun, Rows, Done>;

std::string Encode(const Message& message);
// Throws if the bytes are no message.
Message Decode(const std::string& bytes);

}  // namespace clgauge::message
