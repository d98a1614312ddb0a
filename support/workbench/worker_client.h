// Drives users' kernels on one device, through a worker that it replaces whenever one fails.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/job/source_file.h"
#include "support/opencl/device.h"
#include "support/system/worker_process.h"
#include "support/workbench/input_files.h"
#include "support/workbench/protocol.h"

namespace clgauge::drive {

// A kernel as it is to be built and launched.
struct Subject {
  size_t source = 0;
  KernelInfo kernel;
  std::string build_options;
  LaunchSpec given;
  std::optional<Reference> reference;  // Whose inputs it gets.
  std::string dump_tag;                // Goes between the kernel's and the parameter's names.
};

// What goes wrong with a kernel is in the replies. Bad flags throw UsageError.
class WorkerClient {
 public:
  // `dump_tag` goes before the names of dumped files, to tell devices apart.
  WorkerClient(Device device, DriveSettings settings, std::vector<SourceFile> sources,
               std::string dump_tag = "");

  const DriveSettings& settings() const { return settings_; }
  const std::vector<SourceFile>& sources() const { return sources_; }
  // Called often while the worker is busy.
  void OnWait(std::function<void()> on_wait) { on_wait_ = std::move(on_wait); }

  const Device& device() const { return device_; }
  // For Inspect and SubjectOf.
  void SetBuildOptions(const std::string& options);

  // Throws UsageError if a --kernel, an --arg or an --expect names nothing in the chosen kernels or
  // in `other_parameters`.
  void CheckNames(const std::vector<std::string>& other_parameters = {});
  // Throws UsageError if a dump with one of these tags would replace an input.
  void PrepareDumps(const InputFiles& inputs, const std::vector<std::string>& tags = {""});
  // Lists all the kernels; or the selected ones.
  const Reply& Inspection(size_t source);
  Reply Inspect(size_t source);

  // With the settings' options and launch.
  Subject SubjectOf(size_t source, const KernelInfo& kernel) const;
  Reply Plan(const Subject& subject) { return Run(subject, {.kind = Request::kPlan}); }
  Reply Run(const Subject& subject, Request request);
  // Prints an automatic launch as flags.
  void LogPlan(const Subject& subject, const Reply& plan) const;
  // "--kernel=saxpy --gsize=1024 ...": with --srcs, all that it takes to repeat the launch.
  std::string FlagsFor(const Subject& subject, const LaunchSpec& launch) const;

  // Replaces any that there is. A request starts one too, which dies with the calling thread.
  void StartWorker();
  bool HasWorker() const { return worker_ != nullptr; }

 private:
  std::string DumpPrefix(const Subject& subject) const;
  Reply Ask(Request request, const KernelInfo& kernel);
  Reply AwaitReply(const KernelInfo& kernel);
  Reply LoseWorker(const KernelInfo& kernel);

  Device device_;
  DriveSettings settings_;
  std::vector<SourceFile> sources_;
  std::string dump_tag_;
  std::vector<std::optional<Reply>> inspections_;
  bool has_warned_ = false;  // That the planner is missing.
  std::function<void()> on_wait_ = [] {};
  std::unique_ptr<WorkerProcess> worker_;
};

// Throws UsageError, listing the known names, unless `name` is one.
void RequireKnown(const std::string& flag, const std::string& name,
                  const std::set<std::string>& known);

std::vector<SourceFile> ReadSources(const std::vector<std::string>& paths,
                                    const DriveSettings& settings);

}  // namespace clgauge::drive
