// Some operations are written differently for different drivers: with inline PTX, say, or with an
// extension. A Way is one such implementation, and a case uses the first that works.
#pragma once

#include <string>
#include <vector>

#include "support/measure/session.h"

namespace clgauge {

struct Way {
  std::string label;
  ProgramSpec program;
};

// Tests `ways` in order, and returns the first that works. Leave `feature.ways` empty; it is filled
// from `ways`. Throws as Session::Require does.
inline Way FirstWorkingWay(Session& session, Feature feature, const std::vector<Way>& ways) {
  for (const Way& way : ways) feature.ways.push_back(way.program);
  return ways[session.Require(feature)];
}

// The build option for functions that came after OpenCL C 1.2, or "" if the device stops there.
inline std::string LaterLanguageOption(const Device& device) {
  if (ListsLanguage(device, 300)) return "-cl-std=CL3.0";
  return device.version_number / 100 == 2 ? "-cl-std=CL2.0" : "";
}

}  // namespace clgauge
