#include "support/planner/fit/slopes.h"

#include <cmath>

#include "support/simulator/arithmetic.h"

namespace clgauge::drive {
namespace {

void SetRate(Slope& slope, size_t cause, double rate) {
  slope.causes |= Only(cause);
  slope.rates[cause] = rate;
}

}  // namespace

bool Slope::HasSameRates(const Slope& other) const {
  bool same = true;
  ForEachBit(static_cast<uint32_t>(causes | other.causes),
             [&](size_t cause) { same &= Rate(cause) == other.Rate(cause); });
  return same;
}

void Slope::SetSum(const Slope& a, double times_a, const Slope& b, double times_b) {
  ForEachBit(static_cast<uint32_t>(a.causes | b.causes), [&](size_t cause) {
    rates[cause] = a.Rate(cause) * times_a + b.Rate(cause) * times_b;
  });
  source = times_a == 1 && a.source != 0 ? a.source : times_b == 1 ? b.source : 0;
  buffers = a.buffers | b.buffers;
  causes = a.causes | b.causes;
}

double SignedValue(Scalar type, Word word) {
  const size_t unused = 64 - 8 * SizeOf(type);
  return static_cast<double>(AsSigned(word << unused) >> unused);
}

bool PicksAnOperand(const sim::Instruction& in) {
  if (in.op != sim::Op::kFunction || IsReal(in.type)) return false;
  const Word picked = sim::Evaluate(in, 40, 90, 0);
  return (picked == 40 || picked == 90) && sim::Evaluate(in, 90, 40, 0) == picked;
}

Slopes::Slopes(const LaunchProblem& problem, const std::vector<Knob>& knobs, const Sizes& local)
    : local_(local), registers_(problem.kernel.code->register_count) {
  local_.resize(3, 1);
  const auto& parameters = problem.kernel.signature.parameters;
  for (const sim::Region& region : problem.kernel.code->regions) {
    const Parameter* parameter =
        region.kind == sim::Region::kParameter ? &parameters[places_.size() - 1] : nullptr;
    const bool is_local = parameter != nullptr ? parameter->kind == Parameter::kLocal
                                               : region.kind == sim::Region::kLocal;
    places_.push_back(is_local                                           ? Place::kLocal
                      : parameter != nullptr && parameter->HasContents() ? Place::kBuffer
                      : region.kind == sim::Region::kPrivate             ? Place::kPrivate
                                                                         : Place::kTable);
  }
  for (size_t k = 0; k < knobs.size(); ++k) {
    SetRate(parameters_[sim::PointerTo(knobs[k].parameter + 1) + knobs[k].field.offset],
            kKnobCause + k, 1);
  }
}

void Slopes::Follow(const sim::Instruction& in, const Word* r) {
  using sim::Op;
  if (in.op <= Op::kAdvance) return Compute(in, r);
  switch (in.op) {
    case Op::kLoad:
      return Load(in, r[in.a] + in.immediate);
    case Op::kStore:
      return Remember(r[in.a] + in.immediate, Of(in.b));
    case Op::kCopy: {
      const size_t region = sim::RegionOf(r[in.b]);
      Slope outside{};
      outside.SetOpaque(region >= places_.size() || IsOwn(region) ? 0
                        : IsLocal(region)                         ? Only(kSharedCause)
                                                                  : Only(kDataCause));
      for (int64_t at = 0; at < in.immediate; at += 2) {
        const auto known = variables_.find(r[in.b] + at);
        Remember(r[in.a] + at, known == variables_.end() ? outside : Slope(known->second));
      }
      return;
    }
    case Op::kQuery:
      return Ask(static_cast<sim::Query>(in.immediate), r[in.a], registers_[in.result]);
    case Op::kTexel:
      return registers_[in.result].SetOpaque(Only(kDataCause));
    case Op::kAcrossGroup:
    case Op::kAcrossSubGroup:
      return registers_[in.result].SetOpaque(Only(kSharedCause));
    case Op::kImageSize:
      return registers_[in.result].SetOpaque(0);
    default:
      return;
  }
}

void Slopes::Compute(const sim::Instruction& in, const Word* r) {
  using sim::Op;
  Slope& result = registers_[in.result];
  const Slope& a = Of(in.a);
  const Slope& b = Of(in.b);
  if (in.op == Op::kMove) return result.SetSum(a, 1, none_, 0);
  if (in.op == Op::kSelect) {
    const uint64_t steering = a.causes & Only(kSharedCause);
    result.SetSum(r[in.a] != 0 ? b : Of(in.c), 1, none_, 0);
    result.causes |= steering;
    return;
  }
  const uint64_t causes = a.causes | b.causes | Of(in.c).causes;
  if (causes == 0 || IsReal(in.type)) {
    return result.SetOpaque(causes, 0, in.op == Op::kConvert ? a.source : 0);
  }
  const double left = SignedValue(in.type, r[in.a]);
  const double right = SignedValue(in.type, r[in.b]);
  switch (in.op) {
    case Op::kConvert:
    case Op::kToBits:
    case Op::kFromBits:
      return result.SetSum(a, 1, none_, 0);
    case Op::kAdd:
    case Op::kOr:
    case Op::kXor:
      return result.SetSum(a, 1, b, 1);
    case Op::kSubtract:
      return result.SetSum(a, 1, b, -1);
    case Op::kAdvance:
      return result.SetSum(a, 1, b, static_cast<double>(in.immediate));
    case Op::kMultiply:
      return result.SetSum(a, right, b, left);
    // A quotient or a remainder is an index of its own, which a later product may take for a row.
    case Op::kDivide:
      return result.SetSum(a, right == 0 ? 0 : 1 / right, b, 0);
    case Op::kShiftLeft:
    case Op::kShiftRight: {
      const int count = static_cast<int>(r[in.b] % 64);
      return result.SetSum(a, std::ldexp(1, in.op == Op::kShiftLeft ? count : -count), b, 0);
    }
    case Op::kAnd:  // A negative mask only rounds down.
      return result.SetSum(a, right < 0 ? 1 : 0, b, left < 0 && right >= 0 ? 1 : 0);
    default:
      if (!PicksAnOperand(in)) return result.SetSum(a, 0, b, 0);
      result.SetSum(sim::Evaluate(in, r[in.a], r[in.b], 0) == r[in.a] ? a : b, 1, none_, 0);
  }
}

void Slopes::Load(const sim::Instruction& in, Word address) {
  const size_t region = sim::RegionOf(address);
  Slope& result = registers_[in.result];
  if (region >= places_.size()) return result.SetOpaque(Only(kDataCause));
  if (IsLocal(region)) return result.SetOpaque(Only(kSharedCause));
  if (IsBuffer(region)) return result.SetOpaque(Only(kDataCause), Only((region - 1) % 64), address);
  const auto known = variables_.find(address);
  if (known != variables_.end()) return result.SetSum(known->second, 1, none_, 0);
  result.SetOpaque(Of(in.a).causes);
}

void Slopes::Remember(Word address, const Slope& slope) {
  if (!IsOwn(sim::RegionOf(address))) return;
  if (slope.causes == 0) {
    variables_.erase(address);
  } else {
    variables_[address].SetSum(slope, 1, none_, 0);
  }
}

void Slopes::Ask(sim::Query query, Word d, Slope& answer) const {
  using sim::Query;
  answer.SetOpaque(0);
  if (d > 2) return;
  const bool global = query == Query::kGlobalId;
  if (global || query == Query::kGroupId) {
    SetRate(answer, kGroupIdCause + d, global ? static_cast<double>(local_[d]) : 1);
  }
  if (global || query == Query::kLocalId) SetRate(answer, kLocalIdCause + d, 1);
  if (global || query == Query::kLocalSize || query == Query::kGlobalSize) {
    answer.causes |= Only(kGroupSizeCause + d);
  }
}

}  // namespace clgauge::drive
