#include "support/workbench/worker/input_study.h"

#include <cmath>

#include "support/simulator/influence.h"
#include "support/simulator/machine.h"

namespace clgauge::drive {
namespace {

constexpr uint64_t kStudiedSteps = 2'000'000;

// Watches for out-of-range conversions from floating point to integer. Their results differ between
// devices, and even between one device's scalar and vector instructions.
struct ConversionWatch : sim::Observer {
  void Before(const sim::Instruction& in, const Word* registers) override {
    if (in.op != sim::Op::kConvert || IsReal(in.type) || in.type == Scalar::kBool ||
        !IsReal(static_cast<Scalar>(in.immediate))) {
      return;
    }
    const double span = std::ldexp(1.0, static_cast<int>(8 * SizeOf(in.type)));
    const double least = IsSigned(in.type) ? -span / 2 : 0;
    const double value = std::trunc(AsReal(registers[in.a]));
    all_fit &= value >= least && value < least + span;
  }

  bool all_fit = true;
};

}  // namespace

void StudyParameters(const LaunchProblem& problem, std::vector<ParameterShape>& shapes) {
  const KernelModel& kernel = problem.kernel;
  if (!kernel.code) return;
  const std::vector<Influence> influences = InfluenceOfParameters(*kernel.code);
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Parameter& p = kernel.signature.parameters[i];
    if (!p.HasContents()) continue;
    const sim::ParameterUse& use = kernel.usage.parameters[i];
    const bool has_open_length =
        p.kind != Parameter::kImage && StatedLength(p, problem.given.Spec(p.name)).empty();
    shapes[i].use = {use.is_read, influences[i].affects_address_or_loop, influences[i].divides,
                     use.indexed_by_data && has_open_length};
  }
}

bool TakesAnyValues(const KernelModel& kernel, const std::vector<ArgSpec>& buffers) {
  if (!kernel.code) return false;
  const std::vector<Influence> influences = InfluenceOfParameters(*kernel.code);
  for (const ArgSpec& buffer : buffers) {
    for (size_t i = 0; i < influences.size(); ++i) {
      const bool is_picky = influences[i].affects_address_or_loop || influences[i].divides;
      if (is_picky && kernel.signature.parameters[i].name == buffer.name) return false;
    }
  }
  return true;
}

std::vector<std::string> GeneratedBuffersThatSteer(const KernelModel& kernel,
                                                   const LaunchSpec& launch) {
  if (!kernel.code) return {};
  std::vector<std::string> names;
  const std::vector<Influence> influences = InfluenceOfParameters(*kernel.code);
  for (size_t i = 0; i < influences.size(); ++i) {
    const Parameter& p = kernel.signature.parameters[i];
    const bool is_generated =
        p.HasContents() && launch.Spec(p.name).fill.value_or(Fill{}).kind != Fill::kFile;
    if (is_generated && (influences[i].affects_address_or_loop || influences[i].decides_branch))
      names.push_back(p.name);
  }
  return names;
}

bool IsWellDefined(const LaunchProblem& problem, const LaunchSpec& launch) {
  if (!problem.kernel.code) return false;
  const auto arguments = MakeArguments(problem.kernel.signature, launch, {}, problem.seed);
  ConversionWatch watch;
  const sim::Trace trace =
      sim::SimulateObserved(*problem.kernel.code, launch, arguments, kStudiedSteps, watch);
  return trace.faults.empty() && watch.all_fit;
}

}  // namespace clgauge::drive
