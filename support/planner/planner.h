// Completes the user's flags to a whole launch.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/measure/warnings.h"
#include "support/planner/search/problem.h"

namespace clgauge::drive {

struct Plan {
  LaunchSpec launch;
  std::string overrun;  // If not empty, the launch would leave its bounds in this way.
  std::string caveat;   // What the user should know of how it was chosen.
  Warnings doubts;      // How the launch may differ from the meant one.
  bool is_guess = false;
};

// By cldrive's rules: every buffer has gsize elements, and every scalar is gsize.
LaunchSpec PlanAsCldrive(const LaunchProblem& problem);

// A launch that stays in bounds and does real work, as far as the flags leave room for one.
Plan PlanAutomatically(const LaunchProblem& problem);

// The given launch, if the flags leave nothing open and a few work-items stay in bounds. Far
// quicker than a plan, and far less thorough.
std::optional<LaunchSpec> GlanceAtWholeLaunch(const LaunchProblem& problem);

// `launch` with each other work-group shape under which the kernel does the same work in bounds.
std::vector<LaunchSpec> PlanOtherShapes(const LaunchProblem& problem, const LaunchSpec& launch);

// Simulates part or all of a launch, and describes the first overrun, if there is one.
std::string FindOverrun(const LaunchProblem& problem, const LaunchSpec& launch,
                        const Fill& default_fill);

// Whether the kernel runs all its loops and would write on some other input, as a search does that
// finds nothing. Its time means something although its buffers do not change.
bool SearchesInVain(const LaunchProblem& problem, const LaunchSpec& launch);

// Whether every work-item of a first run ends in simulation, without a fault or divergence.
bool IsKnownToEnd(const LaunchProblem& problem, const LaunchSpec& launch);

// Why the device cannot take a launch of this size, or "".
std::string SizeObjection(const LaunchProblem& problem, const LaunchSpec& launch);

bool GroupsDivide(const LaunchSpec& launch);

}  // namespace clgauge::drive
