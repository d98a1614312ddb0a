// What the program asks of its worker, and what the worker answers.
#pragma once

#include <string>
#include <vector>

#include "support/drive/launch.h"
#include "support/drive/outcome.h"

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
  Guard guard = Guard::kByDevice;
  uint64_t seed = 1;
  uint64_t runs = 30;
  uint64_t max_memory = 0;  // 0: by what the host has free.
  double timeout_seconds = 10;
  std::string dump_folder;

  bool Selects(const std::string& kernel) const;
};

struct Request {
  enum Kind {
    kInspect,  // Build, and list the kernels.
    kPlan,     // Choose a launch, and check it without running it.
    kDrive,    // Run `launch` with cldrive's checks, `runs` times.
    kPrepare,  // Check `launch`, and keep it ready for samples.
    kSample,
  };

  Kind kind = kInspect;
  size_t source = 0;  // A number of the program's choosing.
  std::string text;   // Sent only when the worker asks for it.
  std::string kernel;
  DriveSettings settings;
  Launch launch;
  std::string dump_prefix;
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
  double event_ns = 0;  // 0 when the driver gave no usable timestamps.
  double host_ns = 0;

  double KernelNs() const { return event_ns > 0 ? event_ns : host_ns; }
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
  std::string message;  // The cause of a failure, or a remark on a success.
  std::vector<KernelInfo> kernels;
  Launch launch;
  std::vector<KernelRun> runs;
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
