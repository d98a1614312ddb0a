// The values that the search tries for integers and for the contents of buffers.
#pragma once

#include <vector>

#include "support/job/launch.h"
#include "support/simulator/usage.h"

namespace clgauge::drive {

// Most values follow the launch's size, so that they stay consistent when it changes.
enum Integer : size_t {
  kSide,
  kTwo,
  kSixteen,
  kFour,
  kEight,
  kThirtyTwo,
  kSixtyFour,
  kThree,
  kGroupSide,
  kGroupCount,
  kHalfSide,
  kTwiceSide,
  kFourSides,
  kSixteenSides,
  kAllItems,
  kSideLessOne,
  kSidePlusTwo,
  kTwoFiftySix,
  kFourThousand,
  kOne,
  kNought,
  kIntegerCount
};

Number IntegerValue(size_t option, const LaunchSpec& launch, size_t dimension);
// A size of 0 or 1 is a last resort: it passes for work without being any.
double SmallValueCost(sim::Role role, Number value);

// Positions in the list of integer fills.
enum : size_t { kRowStartsFill = 2, kMarksFill = 5, kZerosFill = 11 };

Fill FillOption(bool integers, size_t option, const LaunchSpec& launch);
// One for each option.
std::vector<double> FillCosts(bool integers);

}  // namespace clgauge::drive
