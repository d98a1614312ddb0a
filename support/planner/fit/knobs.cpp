#include "support/planner/fit/knobs.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/job/argument.h"

namespace clgauge::drive {

std::vector<Knob> KnobsOf(const LaunchProblem& problem) {
  std::vector<Knob> knobs;
  const auto& parameters = problem.kernel.signature.parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].kind != Parameter::kValue) continue;
    const std::vector<Field>& fields = parameters[i].element.fields;
    const auto& uses = problem.kernel.usage.parameters[i].scalars;
    for (auto field = fields.begin(); field != fields.end() && knobs.size() < kMaxKnobs; ++field) {
      if (IsReal(field->scalar) || field->scalar == Scalar::kBool) continue;
      const auto namesake = [&](const Field& other) { return other.name == field->name; };
      Knob knob{.name = parameters[i].name + (field->name.empty() ? "" : "." + field->name),
                .parameter = i,
                .field = *field};
      knob.lane = std::count_if(fields.begin(), field, namesake);
      knob.lanes = std::count_if(fields.begin(), fields.end(), namesake);
      if (const auto use = uses.find(field->offset); use != uses.end())
        knob.role = use->second.role;
      knob.given = std::any_of(
          problem.given.args.begin(), problem.given.args.end(),
          [&](const ArgSpec& spec) { return (knob.name + ".").starts_with(spec.name + "."); });
      knobs.push_back(std::move(knob));
    }
  }
  return knobs;
}

KnobSet GivenKnobs(const std::vector<Knob>& knobs) {
  KnobSet given = 0;
  for (size_t k = 0; k < knobs.size(); ++k) given |= KnobSet{knobs[k].given} << k;
  return given;
}

std::vector<double> ValuesOf(const LaunchProblem& problem, const std::vector<Knob>& knobs,
                             const LaunchSpec& launch) {
  std::vector<double> values;
  for (const Knob& knob : knobs) {
    const Parameter& parameter = problem.kernel.signature.parameters[knob.parameter];
    const Bytes bytes = Argument(parameter, launch, {}, 0).Generate();
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[knob.field.offset], SizeOf(knob.field.scalar));
    values.push_back(static_cast<double>(AsSigned(FromBits(knob.field.scalar, bits))));
  }
  return values;
}

bool SetKnob(LaunchSpec& launch, const Knob& knob, double value) {
  const auto spec = std::find_if(launch.args.begin(), launch.args.end(),
                                 [&](const ArgSpec& s) { return s.name == knob.name; });
  const double limit = std::ldexp(1.0, static_cast<int>(8 * SizeOf(knob.field.scalar)) - 1);
  value = std::round(value);
  if (knob.given || spec == launch.args.end() || !(value >= 0 && value < limit)) return false;
  std::vector<Number>& lanes = spec->values;
  lanes.resize(knob.lanes, lanes.front());
  lanes[knob.lane] = value;
  if (std::equal(lanes.begin() + 1, lanes.end(), lanes.begin())) lanes.resize(1);
  return true;
}

}  // namespace clgauge::drive
