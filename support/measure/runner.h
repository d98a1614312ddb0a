// Runs cases under Google Benchmark, behind the suite's one exception boundary.
#pragma once

#include <string>
#include <vector>

#include "support/measure/catalogue.h"

namespace clgauge {

// Results go here as each repetition ends, not through Google Benchmark's reporters. Those hear
// nothing until a case's last repetition, have no skips, and crash when only some repetitions fail.
class Listener {
 public:
  virtual ~Listener() = default;
  // `pending` holds the name and the numbers of the repetition that begins.
  virtual void Begin(const Result& pending) = 0;
  virtual void Progress() = 0;
  // Returns whether to go on.
  virtual bool End(const Result& result) = 0;
};

void RunCases(const std::vector<Case>& cases, const Device& device, const Settings& settings,
              Listener& listener);

}  // namespace clgauge
