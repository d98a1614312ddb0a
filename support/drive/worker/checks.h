// The runs that decide whether a launch's time means anything.
#pragma once

#include <string>
#include <vector>

#include "support/drive/worker/device_launch.h"

namespace clgauge::drive {

// cldrive's three checked runs, and then the rest. Throws KernelFailure.
std::vector<KernelRun> DriveAsCldrive(DeviceLaunch& launch, uint64_t runs, Contents& outputs);

// Runs twice, and returns a remark for the row's label, or "". Throws KernelFailure if nothing was
// written, unless `may_write_nothing` says that this is in order.
std::string CheckBeforeSampling(DeviceLaunch& launch, Contents& outputs,
                                const std::function<bool()>& may_write_nothing);

// Writes each output to PREFIX + the parameter's name + ".bin". Throws std::system_error.
void DumpOutputs(const Signature& signature, const Contents& outputs, const std::string& prefix);

}  // namespace clgauge::drive
