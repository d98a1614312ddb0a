// Builds the suite's kernels, and shares the programs between cases.
#pragma once

#include <fmt/format.h>

#include <list>
#include <string>
#include <utility>
#include <vector>

#include "support/opencl/device.h"
#include "support/opencl/kernel_file.h"
#include "support/system/muted_errors.h"

namespace clgauge {

// One -D option. The value holds no spaces.
struct Define {
  template <typename T>
  Define(std::string_view name, const T& value) : text(fmt::format("{}={}", name, value)) {}
  std::string text;
};

struct ProgramSpec {
  KernelFile file;
  std::vector<Define> defines;
  std::string options;
  std::string preamble;  // Source text that goes first: a pragma, say.
  // If set, the built program's binary is passed through this function, and the result is loaded.
  std::string (*patch_binary)(std::string binary) = nullptr;
};

// The complete source: the preamble, kernels/prelude.cl, and then the file's text.
std::string SourceOf(const ProgramSpec& spec);
std::string OptionsOf(const ProgramSpec& spec, const Device& device);

// Builds `program`. Throws BuildFailure, with `name` and the first error in the build log.
void Build(const cl::Program& program, const Device& device, const std::string& options,
           std::string_view name);

// Keeps only the most recently used programs, so that memory does not grow with the number of
// cases.
class ProgramCache {
 public:
  ProgramCache(cl::Context context, Device device)
      : context_(std::move(context)), device_(std::move(device)) {}

  cl::Program Get(const ProgramSpec& spec);

  // Some compilers write "3 errors generated." to standard error, as well as to their log. Keep the
  // returned object alive during a build, on one thread only. It mutes nothing unless AllowMuting()
  // has been called.
  [[nodiscard]] MutedStandardError MuteCompiler() const { return MutedStandardError(may_mute_); }
  void AllowMuting() { may_mute_ = true; }

  // Whether a program built since the last call missed the driver's own cache. No API reports that,
  // so the slowest of those programs is built again, to see whether the second build is much
  // faster.
  bool MissedDriverCache();

 private:
  struct TimedBuild {
    std::string source;
    std::string options;
    double seconds = 0;
  };

  cl::Program CompileSource(TimedBuild& build, std::string_view name) const;
  cl::Program Compile(const ProgramSpec& spec, const std::string& options);

  cl::Context context_;
  Device device_;
  std::list<std::pair<std::string, cl::Program>> recent_;
  TimedBuild slowest_;
  double rebuild_seconds_ = 0;
  bool may_mute_ = false;
};

}  // namespace clgauge
