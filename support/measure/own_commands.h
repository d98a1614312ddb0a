// Helpers for benchmarking existing kernels, which were not written for clgauge, with the host code
// that already launches them.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "support/measure/kernel_workload.h"

namespace clgauge {

// Builds `file` as it is, without the macros of kernels/prelude.cl. Throws BuildFailure.
inline cl::Program PlainProgram(const Context& context, const KernelFile& file,
                                const std::string& options = "") {
  cl::Program program(context.handle(), fmt::format("#line 1 \"{}\"\n{}", file.name, file.text));
  Build(program, context.device(), options, file.name);
  return program;
}

// `enqueue` puts commands on the session's queue, and returns the events of at least the first and
// the last. The commands must fill `launch.output`, and `launch.passes` must be empty. They run as
// given, and are not split into short launches.
inline Workload EnqueuedWorkload(Session& session, const Work& work, Launch launch,
                                 std::function<Events()> enqueue) {
  return LibraryWorkload(session, work, std::move(launch), /*seconds=*/0, std::move(enqueue));
}

}  // namespace clgauge
