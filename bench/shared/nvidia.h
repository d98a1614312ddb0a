// Checks for the NVIDIA GPU generations that kernels with inline PTX need.
#pragma once

#include "support/opencl/device.h"
#include "support/opencl/errors.h"

namespace clgauge {

inline bool IsAmpereOrLater(const Device& device) { return device.nvidia_capability >= 80; }

inline void RequireAmpereOrLater(const Device& device) {
  if (IsAmpereOrLater(device)) return;
  throw Skip(SkipKind::kUnsupported, "needs an NVIDIA GPU of compute capability 8.0 or later");
}

inline bool IsHopper(const Device& device) { return device.nvidia_capability == 90; }

inline void RequireHopper(const Device& device) {
  if (IsHopper(device)) return;
  throw Skip(SkipKind::kUnsupported, "needs an NVIDIA GPU of compute capability 9.0 (Hopper)");
}

}  // namespace clgauge
