// The runs that decide whether a launch's time means anything.
#pragma once

#include <string>
#include <vector>

#include "support/measure/session.h"
#include "support/workbench/worker/answers.h"
#include "support/workbench/worker/device_launch.h"

namespace clgauge::drive {

struct Measurement {
  Timings timings;
  Contents outputs;
};

Contents OutputsOfOneRun(Session& session, DeviceLaunch& launch);

// Samples with cldrive's checks of the first three runs. Throws KernelFailure.
Measurement DriveAsCldrive(Session& session, DeviceLaunch& launch);

// The samples' times and transfers, by the clock that can be believed.
std::vector<KernelRun> RunsOf(Session& session, const Timings& timings);

// Each sample is held against any answers, and against two first runs. Throws KernelFailure if one
// leaves unwritten what those wrote, or if they wrote nothing and `may_write_nothing` objects.
Measurement MeasureAgainstFirstRuns(Session& session, DeviceLaunch& launch, AnswerCheck& answers,
                                    const std::function<bool()>& may_write_nothing);

// A few checked samples: the fewer, the further the launch is from `best_ns`. Throws KernelFailure.
Timings TryAgainstBest(Session& session, DeviceLaunch& launch, AnswerCheck& answers,
                       double best_ns);

// Writes each output to PREFIX + the parameter's name + SUFFIX. Throws std::system_error.
void DumpOutputs(const DeviceLaunch& launch, const Contents& outputs, const std::string& prefix,
                 const std::string& suffix);

}  // namespace clgauge::drive
