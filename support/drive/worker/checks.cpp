#include "support/drive/worker/checks.h"

#include <algorithm>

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
  while (log.size() < runs) log.push_back(launch.Run(&outputs));
  return log;
}

std::string CheckBeforeSampling(DeviceLaunch& launch, Contents& outputs,
                                const std::function<bool()>& may_write_nothing) {
  Contents first;
  launch.Run(&first);
  launch.Run(&outputs);
  if (!FirstDifference(launch.signature(), first, outputs).empty()) return "nondeterministic";
  if (!FirstDifference(launch.signature(), launch.inputs(), first).empty()) return "";
  if (!may_write_nothing()) throw KernelFailure(Outcome::kNoOutput, kNothingWritten);
  return "no output";
}

void DumpOutputs(const Signature& signature, const Contents& outputs, const std::string& prefix) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].empty()) continue;
    OutputFile(prefix + signature.parameters[i].name + ".bin")
        .Finish({reinterpret_cast<const char*>(outputs[i].data()), outputs[i].size()});
  }
}

}  // namespace clgauge::drive
