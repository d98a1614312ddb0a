// The result of trying one configuration: its times, or how it failed.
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
    const char* t4;  // The value of T4's `invalidity` field.
  };
  static constexpr std::array<Words, 7> kWords = {{{"timed", "correct"},
                                                   {"did not build", "compile"},
                                                   {"did not fit", "runtime"},
                                                   {"overran", "runtime"},
                                                   {"crashed", "runtime"},
                                                   {"hung", "timeout"},
                                                   {"wrong", "correctness"}}};

  Kind kind = kTimed;
  std::string reason;  // One line that says what failed; empty for kTimed.
  std::string launch;  // The launch as flags; empty if none was planned.
  double build_seconds = 0;
  std::vector<double> nanoseconds;
};

// `reply` is the worker's reply to planning if that failed, and otherwise its reply to the trial.
Verdict VerdictOf(const Reply& reply);

}  // namespace clgauge::drive
