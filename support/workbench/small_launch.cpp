#include "support/workbench/small_launch.h"

namespace clgauge::drive {
namespace {

// The shortest launch takes about 3.5 us on an H100, which is under a tenth of this time.
constexpr double kLongEnoughNs = 50e3;
// A compute unit holds one or two work-groups of the largest size, so this many keep it busy.
constexpr uint64_t kLargestGroupsPerUnit = 4;

}  // namespace

std::optional<Sizes> LargerSizeIfTooSmall(const LaunchSpec& launch, double nanoseconds,
                                          const Device& device) {
  const uint64_t items = CountOf(launch.global);
  const uint64_t full = uint64_t{device.compute_units} * device.max_group_size;
  const bool leaves_units_idle = items < CountOf(launch.local) * device.compute_units;
  // A few work-items that each do much, as in a tiled matrix product, can keep every unit busy.
  const bool is_mostly_launching = items < full && nanoseconds < kLongEnoughNs;
  if (launch.global.empty() || !(leaves_units_idle || is_mostly_launching)) return std::nullopt;

  // Doubling keeps each size a multiple of the work-group's, and a square launch square.
  Sizes larger = launch.global;
  while (CountOf(larger) < kLargestGroupsPerUnit * full) {
    for (uint64_t& size : larger) size *= 2;
  }
  return larger;
}

}  // namespace clgauge::drive
