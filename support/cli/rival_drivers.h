// Two releases of one driver, such as PoCL 3 and PoCL 7, crash a process that loads both: their
// plug-ins bind to whichever library came first. Such drivers are kept in separate processes.
#pragma once

#include <vector>

#include "support/opencl/device.h"

namespace clgauge {

// DiscoverPlatforms(), unless rival drivers are registered. Each driver is then asked in a process
// of its own, and the devices are descriptions only, with a `driver_file` and no handle.
std::vector<Platform> FindPlatforms();

// The device, usable in this process. Among rival drivers, only one can ever be opened.
Device Open(const Device& device);

// Lets the processes that are started from now on find `device` as FindPlatforms() numbered it.
void RestoreDrivers(const Device& device);

}  // namespace clgauge
