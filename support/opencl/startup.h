// Sets up the environment variables that drivers read at a process's first OpenCL call.
#pragma once

namespace clgauge {

// Each of our programs calls this first. It prepares the standard streams and calls PrepareDrivers.
// It does not return in a process that was started to probe a driver.
void StartProgram(int argc, char** argv);

void PrepareDrivers();

// Asks PoCL to pin its threads to cores. Otherwise two of them often wake on one core and stay
// there for a whole case, which halves the rate.
void PinPoclThreads();

}  // namespace clgauge
