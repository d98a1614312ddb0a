#include "support/measure/theoretical.h"

namespace clgauge {
namespace {

// Multiply-adds per clock in one NVIDIA multiprocessor; 0 where it is not certain.
struct Multiprocessor {
  int capability;
  int fp64;
  int fp32;
  int fp16;
  int int32;
};

constexpr Multiprocessor kMultiprocessors[] = {
    {60, 32, 64, 128, 0},  {61, 4, 128, 0, 0},  {70, 32, 64, 128, 64}, {75, 2, 64, 128, 64},
    {80, 32, 64, 256, 64}, {86, 2, 128, 0, 64}, {89, 2, 128, 0, 64},   {90, 64, 128, 256, 64},
};

constexpr uint32_t kSlowestPlausibleMhz = 300;
constexpr uint32_t kFastestPlausibleMhz = 5000;

int MultiplyAddsPerClock(const Multiprocessor& unit, std::string_view type) {
  if (type == "double") return unit.fp64;
  if (type == "float") return unit.fp32;
  if (type == "half") return unit.fp16;
  if (type == "int") return unit.int32;
  return type == "dot_char4" ? 4 * unit.int32 : 0;
}

}  // namespace

double TheoreticalRate(const Device& device, std::string_view type) {
  if (device.clock_mhz < kSlowestPlausibleMhz || device.clock_mhz > kFastestPlausibleMhz) return 0;
  for (const Multiprocessor& unit : kMultiprocessors) {
    if (unit.capability == device.nvidia_capability) {
      return 2e6 * MultiplyAddsPerClock(unit, type) * device.compute_units * device.clock_mhz;
    }
  }
  return 0;
}

}  // namespace clgauge
