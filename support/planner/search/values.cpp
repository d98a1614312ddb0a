#include "support/planner/search/values.h"

#include <algorithm>

namespace clgauge::drive {

Number IntegerValue(size_t option, const LaunchSpec& launch, size_t dimension) {
  const size_t d = std::min(dimension, launch.global.size() - 1);
  const uint64_t side = launch.global[d];
  const uint64_t values[kIntegerCount] = {side,
                                          2,
                                          16,
                                          4,
                                          8,
                                          32,
                                          64,
                                          3,
                                          launch.local[d],
                                          side / launch.local[d],
                                          side / 2,
                                          2 * side,
                                          4 * side,
                                          16 * side,
                                          CountOf(launch.global),
                                          side - 1,
                                          side + 2,
                                          256,
                                          4096,
                                          1,
                                          0};
  return values[option];
}

double SmallValueCost(sim::Role role, Number value) {
  if (role <= sim::Role::kPosition) return value < 2 ? 6 : 0;
  return value < 2 ? 60 : value < 16 ? 24 / static_cast<double>(value) : 0;
}

Fill FillOption(bool integers, size_t option, const LaunchSpec& launch) {
  const Number last = launch.global[0] - 1;
  const Fill kIntegerFills[] = {SmallIntegers(),        {Fill::kStep, 1},
                                {Fill::kStep, 4},       {Fill::kRange, 0, 3},
                                {Fill::kRange, 0, 1},   {Fill::kRange, -1, 2},
                                {Fill::kRange, 0, 255}, {Fill::kRange, 0, last},
                                {Fill::kConstant, 2},   {Fill::kConstant, last + 1},
                                {Fill::kConstant, 1},   {Fill::kConstant, 0}};
  const Fill kRealFills[] = {{Fill::kRange, 0, 1}, {Fill::kRange, 1, 16}, {Fill::kRange, -1, 1},
                             {Fill::kStep, 1},     {Fill::kConstant, 1},  {Fill::kConstant, 0}};
  return integers ? kIntegerFills[option] : kRealFills[option];
}

std::vector<double> FillCosts(bool integers) {
  return integers ? std::vector<double>{0, 1, 1.1, 1.5, 1.6, 1.65, 1.7, 1.8, 2, 2.5, 10, 12}
                  : std::vector<double>{0, 1, 1.5, 2, 4, 5};
}

}  // namespace clgauge::drive
