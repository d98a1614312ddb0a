// The runs that decide whether a launch's time means anything.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/drive/worker/device_launch.h"

namespace clgauge::drive {

// cldrive's three checked runs, and then the rest. Throws KernelFailure.
std::vector<KernelRun> DriveAsCldrive(DeviceLaunch& launch, uint64_t runs, Contents& outputs);

// A launch that is sampled. There is no reference, so each sample is held against the first runs.
class CheckedLaunch {
 public:
  // Runs twice. Throws KernelFailure if nothing was written, unless `may_write_nothing` says that
  // this is in order.
  CheckedLaunch(std::unique_ptr<DeviceLaunch> launch,
                const std::function<bool()>& may_write_nothing);

  // For the row's label, or "".
  const std::string& remark() const { return remark_; }
  const Contents& outputs() const { return outputs_; }
  // Throws KernelFailure if the sample leaves unwritten what the first runs wrote.
  KernelRun Sample();

 private:
  std::unique_ptr<DeviceLaunch> launch_;
  Contents outputs_;
  Contents latest_;
  std::string remark_;
  bool repeatable_ = true;
};

// Writes each output to PREFIX + the parameter's name + ".bin". Throws std::system_error.
void DumpOutputs(const Signature& signature, const Contents& outputs, const std::string& prefix);

}  // namespace clgauge::drive
