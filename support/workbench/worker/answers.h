// Holds a launch's outputs against the reference's, and against the files of --expect.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "support/planner/search/problem.h"
#include "support/workbench/worker/device_launch.h"

namespace clgauge::drive {

class AnswerCheck {
 public:
  // Throws KernelFailure if a kernel could pass by doing nothing.
  AnswerCheck(const DeviceLaunch& launch, const Answers& answers, const DriveSettings& settings);

  // Whether there is anything to compare.
  bool applies() const { return !expected_.empty(); }
  // It is shown the outputs that are about to be rejected.
  void OnWrong(std::function<void(const Contents&)> on_wrong) { on_wrong_ = std::move(on_wrong); }
  // Throws KernelFailure.
  void Require(const Contents& outputs);

 private:
  const DeviceLaunch& launch_;
  Tolerance tolerance_;
  std::function<void(const Contents&)> on_wrong_;
  std::map<size_t, Bytes> expected_;  // By the parameter's position.
  std::map<size_t, Bytes> accepted_;  // The latest that was right only within the tolerance.
};

// Writes the inputs, and those outputs that differ from them, to the files of `answers`. Throws
// KernelFailure if they would prove nothing.
void SaveAnswers(const DeviceLaunch& launch, const Contents& outputs, const Answers& answers);

// Throws UsageError unless each file of --expect suits its parameter and holds a number, and the
// kernel can write one of those buffers.
void CheckExpectedFiles(const KernelModel& kernel, const DriveSettings& settings);
// `given`, with a length for each buffer that only --expect has one for. Throws UsageError.
LaunchSpec WithExpectedLengths(const Signature& signature, const DriveSettings& settings,
                               LaunchSpec given);

}  // namespace clgauge::drive
