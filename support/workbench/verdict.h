// What became of one configuration.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "support/workbench/protocol.h"

namespace clgauge::drive {

struct Verdict {
  enum Kind { kTimed, kDoesNotBuild, kDoesNotFit, kOverruns, kCrashes, kHangs, kWrong };
  struct Words {
    const char* ours;
    const char* t4;  // Its `invalidity`.
  };
  static constexpr std::array<Words, 7> kWords = {{{"timed", "correct"},
                                                   {"did not build", "compile"},
                                                   {"did not fit", "runtime"},
                                                   {"overran", "runtime"},
                                                   {"crashed", "runtime"},
                                                   {"hung", "timeout"},
                                                   {"wrong", "correctness"}}};

  Kind kind = kTimed;
  std::string reason;  // One line, for the other kinds.
  std::string launch;  // As flags, once it has one.
  double build_seconds = 0;
  std::vector<double> nanoseconds;
};

// From the reply to its plan, if that failed, or else to its trial.
Verdict VerdictOf(const Reply& reply);

}  // namespace clgauge::drive
