#include "support/planner/planner.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/job/argument.h"
#include "support/planner/data/indices.h"
#include "support/planner/data/sizing.h"
#include "support/planner/fit/doubt.h"
#include "support/planner/fit/fit.h"
#include "support/planner/fit/hints.h"
#include "support/planner/search/find.h"
#include "support/planner/search/growth.h"
#include "support/planner/search/lengths.h"
#include "support/planner/search/search.h"
#include "support/planner/search/shapes.h"
#include "support/simulator/machine.h"
#include "support/system/units.h"

namespace clgauge::drive {
namespace {

constexpr uint64_t kCheckSteps = 10'000'000;

Sizes DefaultLocal(size_t dimensions) {
  return dimensions == 1   ? Sizes{kCldriveLocalSize}
         : dimensions == 2 ? Sizes{16, 8}
                           : Sizes{8, 4, 4};
}

sim::Trace SimulatePart(const LaunchProblem& problem, const LaunchSpec& launch, const Fill& fill,
                        sim::Scope scope) {
  const auto arguments = MakeArguments(problem.kernel.signature, launch, fill, problem.seed);
  return sim::Simulate(*problem.kernel.code, launch, arguments, scope, kCheckSteps);
}

// With nothing to go by: room for a matrix over the launch, and a margin.
Plan Guess(const LaunchProblem& problem, LaunchSpec launch, const std::string& reason) {
  const auto& parameters = problem.kernel.signature.parameters;
  const uint64_t items = CountOf(launch.global);
  CutLengths(problem, launch, [&](size_t i) {
    if (parameters[i].kind == Parameter::kLocal) return RoundLength(4 * CountOf(launch.local));
    return RoundLength(std::max(4 * items, std::min(CountOf({2, items, launch.global[0]}),
                                                    16 * kMiB / parameters[i].element.size)));
  });
  return {launch, "", "the launch is a guess, since " + reason, {{Warning::kGuessed, ""}}, true};
}

bool IsRefused(const LaunchProblem& problem, const LaunchSpec& launch) {
  return !GroupsDivide(launch) || !SizeObjection(problem, launch).empty();
}

LaunchSpec WithShortBuffers(const LaunchProblem& problem, LaunchSpec launch) {
  CutLengths(problem, launch, [](size_t) { return RoundLength(1); });
  return launch;
}

// The launch with no more memory than any choice of scalars would need: at most one element for
// each work-item. If the device cannot hold that, the flags ask for too much.
LaunchSpec LeastOf(const LaunchProblem& problem, LaunchSpec launch) {
  constexpr uint64_t kEndlessLength = uint64_t{1} << 32;
  const auto& parameters = problem.kernel.signature.parameters;
  LaunchSpec unbounded = launch;
  launch = WithShortBuffers(problem, launch);
  if (IsRefused(problem, launch)) return launch;
  for (ArgSpec& spec : unbounded.args) {
    const auto named = std::find_if(parameters.begin(), parameters.end(),
                                    [&](const Parameter& p) { return p.name == spec.name; });
    if (named == parameters.end() || named->kind != Parameter::kGlobal) continue;
    if (StatedLength(*named, problem.given.Spec(spec.name)).empty()) spec.length = {kEndlessLength};
  }
  const sim::Trace trace = SimulatePart(problem, unbounded, {}, sim::Scope::kAlone);
  CutLengths(problem, unbounded, [&](size_t i) {
    if (parameters[i].kind != Parameter::kGlobal) return RoundLength(1);
    return RoundLength(
        std::min(trace.extents[i] / parameters[i].element.size, CountOf(launch.global)));
  });
  return unbounded;
}

Plan PlanFrom(const LaunchProblem& problem, const Attempt& attempt, const Doubt& doubt = {}) {
  const sim::Trace& trace = attempt.trace;
  if (trace.too_long) return Guess(problem, attempt.launch, "the kernel runs too long to simulate");
  Plan plan{WithLengthsReached(problem, attempt), trace.overrun, "", doubt.warnings};
  if (!trace.faults.empty()) {
    plan.caveat = "no launch was found that keeps every access valid";
  } else if (!trace.changed_output) {
    plan.caveat = "no launch was found in which the kernel changes a buffer";
  } else if (plan.launch.global.size() < problem.kernel.usage.Dimensions()) {
    plan.caveat =
        fmt::format("the kernel uses {} dimensions and --gsize gives {}; write it as 512x512",
                    problem.kernel.usage.Dimensions(), plan.launch.global.size());
    plan.doubts = {
        {Warning::kTooFewDimensions, fmt::format("{} of {} dimensions", plan.launch.global.size(),
                                                 problem.kernel.usage.Dimensions())}};
  } else if (!attempt.complete) {
    plan.caveat =
        "the launch is large, so its bounds were checked for its corners and a sample only";
  } else if (trace.loops_entered < 1 || trace.coverage < 0.5) {
    plan.caveat = fmt::format(
        "the launch reaches {:.0f}% of the kernel's memory accesses and {:.0f}% of its loops",
        100 * trace.coverage, 100 * trace.loops_entered);
  }
  if (!doubt.note.empty())
    plan.caveat = doubt.note + (plan.caveat.empty() ? "" : "; ") + plan.caveat;
  return plan;
}

Plan PlanWithHints(const LaunchProblem& problem, Hints hints) {
  hints.global = SizeFromScalars(problem, hints);
  if (const LaunchSpec least = LeastOf(problem, NaturalLaunch(problem, hints));
      IsRefused(problem, least))
    return {least};

  const auto [attempt, misfits] = FindLaunch(problem, hints);
  Plan plan = PlanFrom(problem, WithSpreadIndices(problem, attempt),
                       IsUsable(attempt.trace) ? DoubtAbout(problem, attempt, misfits) : Doubt{});
  if (attempt.trace.too_long) GrowLengthsFromSmallerProblems(problem, plan.launch);
  return plan;
}

}  // namespace

bool GroupsDivide(const LaunchSpec& launch) {
  return std::equal(launch.global.begin(), launch.global.end(), launch.local.begin(),
                    [](uint64_t global, uint64_t local) { return global % local == 0; });
}

LaunchSpec PlanAsCldrive(const LaunchProblem& problem) {
  const LaunchSpec& given = problem.given;
  const Signature& signature = problem.kernel.signature;
  LaunchSpec launch{given.global, given.local.empty() ? signature.required_local : given.local, {}};
  if (launch.global.empty()) {
    launch.global = {launch.local.empty() || !given.local.empty()
                         ? kCldriveGlobalSize
                         : RoundUp(kCldriveGlobalSize, launch.local[0])};
  }
  if (launch.local.empty()) launch.local = DefaultLocal(launch.global.size());
  while (launch.global.size() < launch.local.size())
    launch.global.push_back(launch.local[launch.global.size()]);
  launch.local.resize(launch.global.size(), 1);
  for (const Parameter& parameter : signature.parameters) {
    if (parameter.kind == Parameter::kValue) {
      launch.args.push_back({parameter.name, {static_cast<Number>(launch.global[0])}});
    }
    if (!parameter.HasLength()) continue;
    ArgSpec buffer = given.Spec(parameter.name);
    buffer.length = StatedLength(parameter, buffer);
    if (buffer.length.empty()) {
      buffer.length = parameter.kind == Parameter::kImage ? ImageSidesFor(parameter, launch.global)
                                                          : Sizes{CountOf(launch.global)};
    }
    launch.args.push_back(buffer);
  }
  std::copy_if(given.args.begin(), given.args.end(), std::back_inserter(launch.args),
               [](const ArgSpec& spec) { return !spec.values.empty(); });
  return launch;
}

Plan PlanAutomatically(const LaunchProblem& problem) {
  if (!problem.kernel.code) {
    return Guess(problem, NaturalLaunch(problem),
                 "the simulator does not know " + problem.kernel.obstacle);
  }
  const LaunchProblem small = SmallLikeness(problem);
  const LaunchSpec first = NaturalLaunch(small);
  if (IsRefused(problem, WithShortBuffers(small, first))) return PlanWithHints(problem, {});
  const Hints hints = FindHints(small, first);
  if (const auto sized = SizedByDatasets(problem, hints)) {
    if (Plan plan = PlanWithHints(*sized, hints); plan.overrun.empty()) return plan;
  }
  return PlanWithHints(problem, hints);
}

std::optional<LaunchSpec> GlanceAtWholeLaunch(const LaunchProblem& problem) {
  const LaunchSpec& given = problem.given;
  const auto is_settled = [&](const Parameter& p) {
    const ArgSpec spec = given.Spec(p.name);
    if (p.kind == Parameter::kValue) return !spec.values.empty();
    return !p.HasLength() || (!spec.length.empty() && (spec.fill || !p.HasContents()));
  };
  const auto& parameters = problem.kernel.signature.parameters;
  if (!problem.kernel.code || given.global.empty() || given.local.size() != given.global.size() ||
      !std::all_of(parameters.begin(), parameters.end(), is_settled)) {
    return std::nullopt;
  }
  if (IsRefused(problem, given)) return given;
  const bool faults = !SimulatePart(problem, given, {}, sim::Scope::kAlone).faults.empty();
  return faults ? std::nullopt : std::optional(given);
}

std::vector<LaunchSpec> PlanOtherShapes(const LaunchProblem& problem, const LaunchSpec& launch) {
  // Only the lengths that the user left open may follow the shape.
  LaunchProblem other = problem;
  other.given = launch;
  for (ArgSpec& spec : other.given.args) {
    if (spec.length.size() == 1) spec.length = problem.given.Spec(spec.name).length;
  }
  const auto try_shape = [&](const Sizes& shape) {
    other.given.local = shape;
    return SearchLaunch({other, true}, LaunchSpace(other));
  };
  const sim::Trace usual = problem.kernel.code ? try_shape(launch.local).trace : sim::Trace{};
  std::vector<LaunchSpec> launches;
  for (const Sizes& shape : SweptShapes(problem, launch.global)) {
    if (shape == launch.local) continue;
    if (!problem.kernel.code || usual.too_long) {
      // Without a simulation, only a kernel that cannot see its group is sure to do the same work.
      if (problem.kernel.usage.sees_group) break;
      launches.push_back({launch.global, shape, launch.args});
      continue;
    }
    const Attempt attempt = try_shape(shape);
    const sim::Trace& t = attempt.trace;
    const bool sound = t.faults.empty() && !t.too_long && !t.diverged && !t.divided_by_zero &&
                       (t.races == 0 || usual.races > 0) &&
                       (t.uninitialized_reads == 0 || usual.uninitialized_reads > 0);
    // A shape that is quick because it skips work must not win.
    const auto per_item = [](const sim::Trace& x) {
      return static_cast<double>(x.global_accesses) /
             static_cast<double>(std::max<uint64_t>(x.items, 1));
    };
    if (!sound || t.coverage < usual.coverage || per_item(t) < 0.75 * per_item(usual)) continue;
    LaunchSpec planned = PlanFrom(other, attempt).launch;
    if (SizeObjection(other, planned).empty()) launches.push_back(std::move(planned));
  }
  return launches;
}

std::string FindOverrun(const LaunchProblem& problem, const LaunchSpec& launch,
                        const Fill& default_fill) {
  if (!problem.kernel.code || !GroupsDivide(launch)) return "";
  const sim::Trace sample = SimulatePart(problem, launch, default_fill, sim::Scope::kEverything);
  if (!sample.too_long) return sample.overrun;
  return SimulatePart(problem, launch, default_fill, sim::Scope::kSample).overrun;
}

bool IsKnownToEnd(const LaunchProblem& problem, const LaunchSpec& launch) {
  if (!problem.kernel.code || !GroupsDivide(launch)) return false;
  const auto arguments =
      MakeArguments(problem.kernel.signature, launch, {Fill::kConstant, 1}, problem.seed);
  const sim::Trace trace = sim::Simulate(*problem.kernel.code, launch, arguments,
                                         sim::Scope::kEverything, 4 * kCheckSteps);
  return !trace.too_long && trace.faults.empty() && !trace.diverged;
}

bool SearchesInVain(const LaunchProblem& problem, const LaunchSpec& launch) {
  if (!problem.kernel.code) return false;
  const auto& instructions = problem.kernel.code->instructions;
  const bool has_loop = std::any_of(instructions.begin(), instructions.end(),
                                    [](const auto& in) { return in.op == sim::Op::kLoopTrip; });
  const sim::Trace trace = SimulatePart(problem, launch, {}, sim::Scope::kSample);
  return has_loop && trace.loops_entered == 1 && trace.coverage < 1;
}

std::string SizeObjection(const LaunchProblem& problem, const LaunchSpec& launch) {
  const DeviceLimits& limits = problem.limits;
  const Signature& signature = problem.kernel.signature;
  if (CountOf(launch.local) > limits.max_group_size) {
    return fmt::format("a work-group of {} is beyond the device's limit of {}",
                       FormatSizes(launch.local), limits.max_group_size);
  }
  if (CountOf(launch.global) > UINT32_MAX) {
    return fmt::format("{} work-items are beyond the limit of {}", FormatSizes(launch.global),
                       UINT32_MAX);
  }
  uint64_t local_bytes = signature.local_memory;
  uint64_t total_bytes = 0;
  for (const Parameter& parameter : signature.parameters) {
    if (!parameter.HasLength()) continue;
    const uint64_t bytes =
        CountOf({CountOf(launch.Spec(parameter.name).length), parameter.element.size});
    const uint64_t limit = parameter.kind == Parameter::kLocal      ? limits.local_memory
                           : parameter.kind == Parameter::kConstant ? limits.max_constant
                                                                    : limits.max_allocation;
    if (bytes > limit) {
      return fmt::format("{} needs {}, beyond the device's limit of {}", parameter.name,
                         FormatBytes(bytes), FormatBytes(limit));
    }
    (parameter.kind == Parameter::kLocal ? local_bytes : total_bytes) += bytes;
  }
  const bool local = local_bytes > limits.local_memory;
  if (!local && total_bytes <= limits.total_memory) return "";
  return fmt::format("the launch needs {} of {} memory, beyond the limit of {}",
                     FormatBytes(local ? local_bytes : total_bytes), local ? "local" : "global",
                     FormatBytes(local ? limits.local_memory : limits.total_memory));
}

}  // namespace clgauge::drive
