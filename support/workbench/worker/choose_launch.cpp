#include "support/workbench/worker/choose_launch.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/planner/data/datasets.h"
#include "support/planner/planner.h"
#include "support/system/memory.h"
#include "support/workbench/worker/answers.h"

namespace clgauge::drive {
namespace {

DeviceLimits LimitsOf(const Device& device, const KernelSettings& settings) {
  // The host holds the inputs and two sets of outputs, and perhaps the device's copy.
  const uint64_t host = settings.max_memory != 0 ? settings.max_memory : AvailableHostMemory() / 2;
  const uint64_t total = std::min(device.global_memory, host / (device.shares_host_memory ? 4 : 3));
  const auto sizes = device.handle.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  DeviceLimits limits{.max_group_size = device.handle.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                      .max_item_sizes = {sizes.begin(), sizes.end()},
                      .max_allocation = device.max_allocation,
                      .max_constant = device.handle.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>(),
                      .local_memory = device.local_memory,
                      .total_memory = total,
                      .understates_groups = device.nvidia_capability > 0};
  limits.max_item_sizes.resize(3, 1);
  return limits;
}

void CheckParameters(const Signature& signature, const Device& device) {
  const auto& parameters = signature.parameters;
  if (!signature.refusal.empty()) throw KernelFailure(KernelOutcome::kClError, signature.refusal);
  if (parameters.empty())
    throw KernelFailure(KernelOutcome::kNoArguments, "the kernel has no parameters");
  const bool has_images = device.Query<cl_bool>(CL_DEVICE_IMAGE_SUPPORT).value_or(0) != 0;
  for (const Parameter& p : parameters) {
    if (p.kind != Parameter::kUnsupported && (p.kind != Parameter::kImage || has_images)) continue;
    throw KernelFailure(KernelOutcome::kUnsupportedArguments,
                        fmt::format("no input can be made for {} {}", p.type_name, p.name));
  }
  if (std::none_of(parameters.begin(), parameters.end(),
                   [](const auto& p) { return p.is_writable; })) {
    throw KernelFailure(KernelOutcome::kNoMutableArguments,
                        "the kernel has no global buffer to write to");
  }
}

void RequireWholeLaunch(const LaunchProblem& problem, const std::string& absence) {
  const LaunchSpec& given = problem.given;
  const Signature& signature = problem.kernel.signature;
  std::string open = given.global.empty() ? " --gsize=N" : "";
  if (given.local.empty() && signature.required_local.empty()) open += " --lsize=N";
  for (const Parameter& p : signature.parameters) {
    const ArgSpec spec = given.Spec(p.name);
    if (p.kind == Parameter::kValue && spec.values.empty()) open += " --arg " + p.name + "=N";
    if (p.HasLength() && StatedLength(p, spec).empty()) open += " --arg " + p.name + "=len:N";
  }
  if (open.empty()) return;
  throw KernelFailure(KernelOutcome::kInvalidParams,
                      fmt::format("{}; or give the rest of the launch:{}", absence, open));
}

std::string OverrunAsCldrive(const LaunchProblem& problem, const LaunchSpec& launch) {
  std::string overrun = FindOverrun(problem, launch, {Fill::kConstant, 1});
  const auto& parameters = problem.kernel.signature.parameters;
  const bool fills_given =
      std::all_of(parameters.begin(), parameters.end(),
                  [&](const Parameter& p) { return !p.HasContents() || launch.Spec(p.name).fill; });
  if (!overrun.empty() || fills_given) return overrun;
  overrun = FindOverrun(problem, launch, {Fill::kRandom});
  return overrun.empty() ? "" : "with random inputs, " + overrun;
}

std::string Advice(const LaunchProblem& problem) {
  for (const Dataset& dataset : problem.datasets) {
    if (!dataset.advice.empty()) return dataset.advice;
  }
  return "";
}

}  // namespace

LaunchProblem ProblemOf(const KernelModel& model, const Device& device, const Request& request) {
  const KernelSettings& settings = request.settings;
  LaunchSpec given = settings.given;
  CheckArgSpecs(model.signature, given);
  if (request.reference) given = WithInputsOf(*request.reference, model.signature, given);
  given = WithExpectedLengths(model.signature, settings, given);
  return {model, LimitsOf(device, settings), given, settings.seed,
          DatasetsOf(model, given, settings.expected_files, request.reference)};
}

void ChooseLaunch(const LaunchProblem& problem, const Device& device,
                  const KernelSettings& settings, const std::string& absence, Reply& reply) {
  reply.parameters = ShapesOf(problem.kernel.signature);
  CheckParameters(problem.kernel.signature, device);
  const bool lacks_planner = settings.automatic && !absence.empty();
  if (lacks_planner) RequireWholeLaunch(problem, absence);
  // A tuning trial takes a quick check if it can. The winner is planned in full before it is timed.
  const auto glanced = settings.plans_for_trial ? GlanceAtWholeLaunch(problem) : std::nullopt;
  Plan plan = glanced              ? Plan{*glanced}
              : settings.automatic ? PlanAutomatically(problem)
                                   : Plan{PlanAsCldrive(problem)};
  reply.launch = plan.launch;
  if (const std::string objection = SizeObjection(problem, plan.launch); !objection.empty()) {
    throw KernelFailure(KernelOutcome::kInvalidParams, objection);
  }
  if (settings.automatic && !GroupsDivide(plan.launch)) {
    throw KernelFailure(
        KernelOutcome::kClError,
        fmt::format("--lsize={} does not divide --gsize={}", FormatSizes(plan.launch.local),
                    FormatSizes(plan.launch.global)));
  }
  if (settings.precheck && !settings.automatic)
    plan.overrun = OverrunAsCldrive(problem, plan.launch);
  if (settings.precheck && !plan.overrun.empty()) {
    throw KernelFailure(
        KernelOutcome::kOutOfBounds,
        plan.overrun + " (in simulation, so it was not launched)" + Advice(problem));
  }
  reply.message = lacks_planner ? "the launch was not simulated" : plan.caveat;
  reply.doubts = plan.doubts;
}

}  // namespace clgauge::drive
