#include <google/protobuf/text_format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "results.pb.h"
#include "support/cldrive/formats.h"
#include "support/job/text_file.h"

namespace clgauge::drive {
namespace {

// Returns the value of Message::Outcome that has the same name as `outcome`, or else `nearest`.
template <typename Message>
typename Message::Outcome OutcomeIn(KernelOutcome outcome, typename Message::Outcome nearest) {
  typename Message::Outcome same = nearest;
  return Message::Outcome_Parse(std::string(NameOf(outcome)), &same) ? same : nearest;
}

void FillDevice(const Environment& environment, pb::Device& device) {
  const DeviceStrings& strings = environment.strings;
  device.set_name(strings.Name());
  device.set_platform_name(strings.platform);
  device.set_device_name(strings.device);
  device.set_driver_version(strings.driver);
  device.set_opencl_version(strings.Version());
  device.set_device_type(strings.TypeName());
  device.set_platform_id(environment.device.platform_index);
  device.set_device_id(environment.device.index_in_platform);
}

void FillKernel(const KernelReport& report, pb::Kernel& kernel) {
  kernel.set_name(report.kernel.name);
  kernel.set_outcome(OutcomeIn<pb::Kernel>(report.outcome, pb::Kernel::PASS));
  kernel.set_work_item_local_mem_size_in_bytes(static_cast<int64_t>(report.kernel.local_memory));
  kernel.set_work_item_private_mem_size_in_bytes(
      static_cast<int64_t>(report.kernel.private_memory));
  if (IsAboutParameters(report.outcome)) return;
  pb::Run& run = *kernel.add_run();
  run.set_outcome(OutcomeIn<pb::Run>(report.outcome, pb::Run::CL_ERROR));
  for (const KernelRun& timed : report.runs) {
    pb::Execution& execution = *run.add_log();
    execution.set_kernel_name(report.kernel.name);
    execution.set_global_size(static_cast<int64_t>(CountOf(report.launch.global)));
    execution.set_local_size(static_cast<int64_t>(CountOf(report.launch.local)));
    execution.set_transferred_bytes(static_cast<int64_t>(timed.transferred_bytes));
    execution.set_kernel_time_ns(std::llround(timed.kernel_ns));
    execution.set_transfer_time_ns(std::llround(timed.transfer_ns));
  }
}

void AddSize(uint64_t global, uint64_t local, pb::Instance& instance) {
  pb::LaunchSize size;
  size.set_global_size_x(static_cast<int32_t>(std::min<uint64_t>(global, INT32_MAX)));
  size.set_local_size_x(static_cast<int32_t>(std::min<uint64_t>(local, INT32_MAX)));
  for (const pb::LaunchSize& known : instance.dynamic_params()) {
    if (known.global_size_x() == size.global_size_x() &&
        known.local_size_x() == size.local_size_x())
      return;
  }
  *instance.add_dynamic_params() = size;
}

}  // namespace

std::string ProtobufHeader(DriveFormat format) {
  if (format == DriveFormat::kPb) return "";
  return "# File: //gpu/cldrive/proto/cldrive.proto\n# Proto: gpu.cldrive.CldriveInstances\n";
}

std::string ProtobufInstance(DriveFormat format, const InstanceReport& instance) {
  pb::Results results;
  pb::Instance& message = *results.add_instance();
  FillDevice(instance.environment, *message.mutable_device());
  message.set_opencl_src(ValidUtf8(instance.source.text));
  message.set_min_runs_per_kernel(static_cast<int32_t>(instance.settings.runs));
  message.set_build_opts(ValidUtf8(instance.settings.build_options));
  message.set_outcome(
      OutcomeIn<pb::Instance>(instance.outcome, pb::Instance::PROGRAM_COMPILATION_FAILURE));
  for (const KernelReport& report : instance.kernels) {
    FillKernel(report, *message.add_kernel());
    if (!report.launch.global.empty())
      AddSize(CountOf(report.launch.global), CountOf(report.launch.local), message);
  }
  if (message.dynamic_params().empty()) {
    const LaunchSpec& given = instance.settings.given;
    AddSize(given.global.empty() ? kCldriveGlobalSize : CountOf(given.global),
            given.local.empty() ? kCldriveLocalSize : CountOf(given.local), message);
  }
  if (format == DriveFormat::kPb) return results.SerializeAsString();
  std::string text;
  if (!google::protobuf::TextFormat::PrintToString(results, &text)) {
    throw std::runtime_error("protobuf could not print the results as text");
  }
  return text;
}

}  // namespace clgauge::drive
