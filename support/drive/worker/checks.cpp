#include "support/drive/worker/checks.h"

#include <algorithm>
#include <utility>

#include "support/system/file.h"

namespace clgauge::drive {
namespace {

constexpr const char* kNothingWritten = "the kernel changed none of its buffers";

// The name of the first writable parameter that differs, or "".
std::string FirstDifference(const Signature& signature, const Contents& a, const Contents& b) {
  for (size_t i = 0; i < a.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    if (parameter.is_writable && !SameValues(parameter.element, a[i], b[i])) return parameter.name;
  }
  return "";
}

// cldrive compares untouched inputs too, so its check holds only if every input was replaced.
bool CanBeInsensitive(const DeviceLaunch& launch) {
  const auto& parameters = launch.signature().parameters;
  return std::none_of(parameters.begin(), parameters.end(), [&](const Parameter& p) {
    return p.HasContents() && (!p.is_writable || launch.launch().Spec(p.name).fill);
  });
}

// Whether `latest` falls short of `usual`, only by still holding the inputs. A race that shows late
// gives other values too.
bool OmitsWrites(const Contents& inputs, const Contents& usual, const Contents& latest) {
  if (latest == usual) return false;
  for (size_t i = 0; i < latest.size(); ++i) {
    for (size_t at = 0; at < latest[i].size(); ++at) {
      if (latest[i][at] != usual[i][at] && latest[i][at] != inputs[i][at]) return false;
    }
  }
  return true;
}

void RequireWritesAgain(const DeviceLaunch& launch, const Contents& usual, const Contents& latest) {
  if (FirstDifference(launch.signature(), launch.inputs(), latest).empty() &&
      !FirstDifference(launch.signature(), launch.inputs(), usual).empty()) {
    throw KernelFailure(Outcome::kNoOutput,
                        "a launch was lost: unlike the others, it wrote nothing");
  }
}

}  // namespace

std::vector<KernelRun> DriveAsCldrive(DeviceLaunch& launch, uint64_t runs, Contents& outputs) {
  const Signature& signature = launch.signature();
  Contents first;
  std::vector<KernelRun> log = {launch.Run(&first), launch.Run(&outputs)};
  if (const std::string name = FirstDifference(signature, first, outputs); !name.empty()) {
    throw KernelFailure(Outcome::kNondeterministic,
                        "two runs on the same inputs differ in " + name);
  }
  const bool first_wrote = !FirstDifference(signature, launch.inputs(), first).empty();
  launch.SetDefaultFill({Fill::kRandom});
  log.push_back(launch.Run(&outputs));
  if (CanBeInsensitive(launch) && FirstDifference(signature, first, outputs).empty()) {
    throw KernelFailure(Outcome::kInputInsensitive, "ones and random inputs give the same result");
  }
  if (!first_wrote && FirstDifference(signature, launch.inputs(), outputs).empty()) {
    throw KernelFailure(Outcome::kNoOutput, kNothingWritten);
  }
  Contents latest = std::move(first);  // Its memory is reused.
  while (log.size() < runs) {
    log.push_back(launch.Run(&latest));
    RequireWritesAgain(launch, outputs, latest);
  }
  return log;
}

CheckedLaunch::CheckedLaunch(std::unique_ptr<DeviceLaunch> launch,
                             const std::function<bool()>& may_write_nothing)
    : launch_(std::move(launch)) {
  const Signature& signature = launch_->signature();
  launch_->Run(&outputs_);
  launch_->Run(&latest_);
  repeatable_ = FirstDifference(signature, outputs_, latest_).empty();
  if (!repeatable_) {
    RequireWritesAgain(*launch_, outputs_, latest_);
    RequireWritesAgain(*launch_, latest_, outputs_);
    remark_ = "nondeterministic";
  } else if (FirstDifference(signature, launch_->inputs(), outputs_).empty()) {
    if (!may_write_nothing()) throw KernelFailure(Outcome::kNoOutput, kNothingWritten);
    remark_ = "no output";
  }
}

KernelRun CheckedLaunch::Sample() {
  const KernelRun run = launch_->Run(&latest_);
  RequireWritesAgain(*launch_, outputs_, latest_);
  if (repeatable_ && OmitsWrites(launch_->inputs(), outputs_, latest_) &&
      !FirstDifference(launch_->signature(), outputs_, latest_).empty()) {
    throw KernelFailure(
        Outcome::kNondeterministic,
        "a launch wrote only part of what the first ones did: lost work, or a race");
  }
  return run;
}

void DumpOutputs(const Signature& signature, const Contents& outputs, const std::string& prefix) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].empty()) continue;
    OutputFile(prefix + signature.parameters[i].name + ".bin")
        .Finish({reinterpret_cast<const char*>(outputs[i].data()), outputs[i].size()});
  }
}

}  // namespace clgauge::drive
