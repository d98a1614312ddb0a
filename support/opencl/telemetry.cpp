#include "support/opencl/telemetry.h"

#include "support/opencl/nvml.h"

namespace clgauge {

// Starting NVML wakes a laptop's sleeping NVIDIA card, so never start it for another vendor's
// device.
bool MayHaveTelemetry(const Device& device) { return device.nvidia_capability != 0; }

std::unique_ptr<Telemetry> OpenTelemetry(const Device& device) {
  return MayHaveTelemetry(device) ? OpenNvml(device) : nullptr;
}

}  // namespace clgauge
