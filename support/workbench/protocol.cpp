#include "support/workbench/protocol.h"

#include "support/job/json_messages.h"

namespace clgauge {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Settings, verbosity, mutes_compiler, warmup, runs, min_seconds,
                                   min_warmup_seconds, clock_ramp_seconds, budget_seconds, power,
                                   ignores_busy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Power, watts, launches_per_second)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timings, nanoseconds, host_nanoseconds, by_host_clock, warnings,
                                   is_verified, clock_mhz, power)

}  // namespace clgauge

namespace clgauge::drive {

// An argument is sent as the text of its --arg flag, so the printed flags reproduce the launch.
void to_json(nlohmann::json& json, const ArgSpec& spec) { json = FormatArgSpec(spec); }
void from_json(const nlohmann::json& json, ArgSpec& spec) {
  spec = ParseArgSpec(json.get<std::string>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchSpec, global, local, args)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tolerance, relative, absolute, is_coarse)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BufferUse, is_read, affects_address_or_loop, divides,
                                   has_guessed_length)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ParameterShape, name, type_name, kind, element_size, scalar,
                                   is_writable, use)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reference, kernel, parameters, launch, is_compared)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Answers, inputs, outputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkCount, flops, double_flops, bytes, is_extrapolated)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelSettings, build_options, kernels, given, automatic,
                                   precheck, sweep_local, guard, seed, runs, max_memory,
                                   dump_folder, sampling, dump_suffix, expected_files, tolerance,
                                   plans_for_trial, mutes_builds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, kind, source, file, kernel, settings, launch,
                                   dump_prefix, reference, answers, best_ns, is_known_to_end,
                                   studies_buffers, wider)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelInfo, name, parameters, local_memory, private_memory)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelRun, transferred_bytes, transfer_ns, kernel_ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, kind, outcome, lacks_memory, message, doubts, kernels,
                                   source_digest, launch, runs, timings, parameters,
                                   is_known_to_end, work, synthetic_data, is_for_one_group,
                                   took_wider)

}  // namespace clgauge::drive

namespace clgauge {

CLGAUGE_DEFINE_MESSAGE(drive::Request);
CLGAUGE_DEFINE_MESSAGE(drive::Reply);

}  // namespace clgauge
