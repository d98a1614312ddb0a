// The process in which users' kernels are built, simulated and run.
#pragma once

namespace clgauge::drive {

// Call it first in main. If this process was started as a worker, it serves and never returns.
void ServeIfWorker(int argc, char** argv);

}  // namespace clgauge::drive
