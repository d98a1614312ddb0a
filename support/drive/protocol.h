// What the program asks of its worker, and what the worker answers.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/drive/outcome.h"
#include "support/drive/source_file.h"
#include "support/drive/spec/comparison.h"
#include "support/drive/spec/launch.h"
#include "support/drive/spec/reference.h"
#include "support/drive/spec/work_count.h"
#include "support/measure/settings.h"
#include "support/measure/workload.h"

namespace clgauge::drive {

enum class Guard { kByDevice, kPages, kZones };

// The flags that bench_drive and bench_all share.
struct DriveSettings {
  std::string build_options;
  std::vector<std::string> kernels;  // Empty: all.
  Launch given;
  bool automatic = false;
  bool precheck = true;
  bool sweep_local = false;
  bool plans_for_trial = false;  // Do all the slow work while planning, which is done in parallel.
  bool mutes_builds = false;     // Some drivers count a build's errors on standard error.
  Guard guard = Guard::kByDevice;
  uint64_t seed = 1;
  uint64_t runs = 30;
  uint64_t max_memory = 0;  // 0: by what the host has free.
  double timeout_seconds = 10;
  std::string dump_folder;
  std::string dump_suffix = ".bin";                   // Or ".npy".
  std::map<std::string, std::string> expected_files;  // By parameter.
  Tolerance tolerance;
  Settings sampling;  // How the worker's session measures.

  bool Selects(const std::string& kernel) const;
};

// The files that hold a reference's buffers, by parameter.
struct Answers {
  std::map<std::string, std::string> inputs;
  std::map<std::string, std::string> outputs;
};

struct Request {
  enum Kind {
    kInspect,      // Build, and list the kernels.
    kMatch,        // Only hold the parameters against the reference's.
    kPlan,         // Choose a launch, and check it without running it.
    kDrive,        // Run `launch` with cldrive's checks, `runs` times.
    kMeasure,      // Check `launch`, and sample it as the fixture does.
    kAnswer,       // The same, and write its buffers to `answers`.
    kTry,          // Check `launch`, and sample it only while it may beat `best_ns`.
    kAnswerWider,  // If the `wider` fills are safe, run `launch` once with them, as kAnswer does.
    kCheckWider,   // Likewise, and hold it against `answers`.
    kRaiseClock,
  };

  Kind kind = kInspect;
  size_t source = 0;               // A number of the program's choosing.
  std::optional<SourceFile> file;  // Sent only when the worker asks for it.
  std::string kernel;
  DriveSettings settings;
  Launch launch;
  std::string dump_prefix;
  std::optional<Reference> reference;
  Answers answers;
  double best_ns = 0;
  bool is_known_to_end = false;  // For kTry, from its plan.
  bool studies_buffers = false;  // For kPlan: give each its `use`.
  std::vector<ArgSpec> wider;
};

struct KernelInfo {
  std::string name;
  std::vector<std::string> parameters;
  uint64_t local_memory = 0;
  uint64_t private_memory = 0;
};

struct KernelRun {
  uint64_t transferred_bytes = 0;
  double transfer_ns = 0;
  double kernel_ns = 0;
};

struct Reply {
  enum Kind {
    kAnswer,
    kLaunching,  // From now on the kernel's time limit applies.
    kWorking,    // It no longer does.
    kNeedsSource,
    kBadUsage,
    kCannotWrite,
  };

  Kind kind = kAnswer;
  Outcome outcome = Outcome::kPass;
  bool lacks_memory = false;  // That is why the outcome is kClError.
  std::string message;        // The cause of a failure, or a remark on a success.
  Warnings doubts;            // For kPlan: how the launch may differ from the meant one.
  std::vector<KernelInfo> kernels;
  uint64_t source_digest = 0;  // For kInspect: of the source with its includes.
  Launch launch;
  std::vector<KernelRun> runs;  // For kDrive.
  Timings timings;
  std::vector<ParameterShape> parameters;  // For kPlan.
  bool is_known_to_end = false;            // For kPlan, if `plans_for_trial`.
  std::optional<WorkCount> work;
  bool took_wider = false;  // The wider fills were safe, so it ran.
};

// The worker exits with this plus the parameter's position when a guard page is touched.
constexpr int kFirstGuardStatus = 128;
constexpr int kGuardStatusCount = 128;
constexpr const char* kWorkerFlag = "--drive-worker";

std::string Encode(const Request& request);
std::string Encode(const Reply& reply);
Request DecodeRequest(const std::string& message);
Reply DecodeReply(const std::string& message);

}  // namespace clgauge::drive
