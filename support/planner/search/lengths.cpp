#include "support/planner/search/lengths.h"

#include <algorithm>
#include <set>

#include "support/job/argument.h"
#include "support/planner/fit/knobs.h"
#include "support/system/units.h"

namespace clgauge::drive {
namespace {

constexpr uint64_t kLengthMultiple = 16;

// The lengths of the vectors, matrices and volumes whose sides the scalars give.
std::set<uint64_t> WholeLengths(const LaunchProblem& problem, const LaunchSpec& launch) {
  const std::vector<Knob> knobs = KnobsOf(problem);
  const std::vector<double> values = ValuesOf(problem, knobs, launch);
  std::set<uint64_t> sides = {1};
  for (size_t k = 0; k < knobs.size(); ++k) {
    if (values[k] >= 8 && (knobs[k].role >= sim::Role::kCount || knobs[k].given))
      sides.insert(static_cast<uint64_t>(values[k]));
  }
  std::set<uint64_t> lengths;
  for (const uint64_t x : sides) {
    for (const uint64_t y : sides) {
      for (const uint64_t z : sides) lengths.insert(CountOf({x, y, z}));
    }
  }
  return lengths;
}

}  // namespace

void CutLengths(const LaunchProblem& problem, LaunchSpec& launch,
                const std::function<uint64_t(size_t)>& wanted) {
  const auto& parameters = problem.kernel.signature.parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    if (!parameter.HasLength() || parameter.kind == Parameter::kImage ||
        !StatedLength(parameter, problem.given.Spec(parameter.name)).empty()) {
      continue;
    }
    for (ArgSpec& spec : launch.args) {
      if (spec.name == parameter.name) spec.length[0] = std::min(spec.length[0], wanted(i));
    }
  }
}

uint64_t RoundLength(uint64_t length) {
  return RoundUp(std::max<uint64_t>(length, 1), kLengthMultiple);
}

uint64_t LengthReached(const LaunchProblem& problem, const Attempt& attempt, size_t i) {
  const Parameter& parameter = problem.kernel.signature.parameters[i];
  const uint64_t reached = DivideUp(attempt.trace.extents[i], parameter.element.size);
  if (parameter.kind == Parameter::kLocal) return RoundLength(reached);
  // The device rounds and orders work differently, which can move an index that comes from data.
  if (problem.kernel.usage.parameters[i].indexed_by_data) return RoundLength(2 * reached);
  // A buffer keeps a border that the kernel leaves alone, so that kernels for one problem agree.
  const std::set<uint64_t> whole = WholeLengths(problem, attempt.launch);
  const auto next = whole.lower_bound(reached);
  const bool nearly_whole =
      reached > kLengthMultiple && next != whole.end() && *next <= reached + reached / 8;
  return nearly_whole ? *next : RoundLength(reached);
}

LaunchSpec WithLengthsReached(const LaunchProblem& problem, const Attempt& attempt) {
  LaunchSpec launch = attempt.launch;
  CutLengths(problem, launch, [&](size_t i) { return LengthReached(problem, attempt, i); });
  return launch;
}

}  // namespace clgauge::drive
