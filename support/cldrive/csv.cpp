#include <fmt/format.h>

#include "support/cldrive/formats.h"
#include "support/system/csv_field.h"

namespace clgauge::drive {

std::string CsvHeader(DriveFormat format) {
  if (format == DriveFormat::kCsv6) {
    return "OpenCL Device, Kernel Name, Global Size, Local Size, Transferred Bytes, Runtime (ns)\n";
  }
  return "instance,device,build_opts,kernel,work_item_local_mem_size,work_item_private_mem_size,"
         "global_size,local_size,outcome,transferred_bytes,transfer_time_ns,kernel_time_ns\n";
}

std::string CsvRows(DriveFormat format, const InstanceReport& instance,
                    const KernelReport& report) {
  const std::string device = CsvField(instance.environment.strings.Name());
  const KernelInfo& kernel = report.kernel;
  const uint64_t global = CountOf(report.launch.global);
  const uint64_t local = CountOf(report.launch.local);
  std::string rows;
  if (format == DriveFormat::kCsv6) {
    for (const KernelRun& run : report.runs) {
      rows += fmt::format("{}, {}, {}, {}, {}, {:.0f}\n", device, CsvField(kernel.name), global,
                          local, run.transferred_bytes, run.transfer_ns + run.kernel_ns);
    }
    return rows;
  }
  if (report.outcome == KernelOutcome::kNoKernels) return "";
  const bool has_sizes = !report.launch.global.empty() && report.outcome != KernelOutcome::kClError;
  const std::string start = fmt::format(
      "{},{},{},{},{},{},{}", instance.index, device, CsvField(instance.settings.build_options),
      CsvField(kernel.name),
      kernel.name.empty() ? "," : fmt::format("{},{}", kernel.local_memory, kernel.private_memory),
      has_sizes ? fmt::format("{},{}", global, local) : ",", NameOf(report.outcome));
  for (const KernelRun& run : report.runs) {
    rows += fmt::format("{},{},{:.0f},{:.0f}\n", start, run.transferred_bytes, run.transfer_ns,
                        run.kernel_ns);
  }
  return report.runs.empty() ? start + ",,,\n" : rows;
}

}  // namespace clgauge::drive
