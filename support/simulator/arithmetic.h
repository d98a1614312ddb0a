// Evaluates the simulator's instructions that have no side effects. Constant folding and execution
// both use these functions, so they always agree.
#pragma once

#include "support/simulator/code.h"
#include "support/simulator/library.h"

namespace clgauge::drive::sim {

inline Word EvaluateReal(Op op, Scalar type, double a, double b) {
  switch (op) {
    case Op::kAdd:
      return FromReal(type, a + b);
    case Op::kSubtract:
      return FromReal(type, a - b);
    case Op::kMultiply:
      return FromReal(type, a * b);
    case Op::kDivide:
      return FromReal(type, a / b);
    case Op::kLess:
      return a < b;
    case Op::kLessEqual:
      return a <= b;
    case Op::kEqual:
      return a == b;
    default:
      return a != b;
  }
}

inline Word Divide(Scalar type, Word a, Word b) {
  if (b == 0) return 0;
  if (!IsSigned(type)) return a / b;
  return AsSigned(b) == -1 ? 0 - a : static_cast<Word>(AsSigned(a) / AsSigned(b));
}

inline Word EvaluateInteger(Op op, Scalar type, Word a, Word b) {
  switch (op) {
    case Op::kAdd:
      return FromInteger(type, a + b);
    case Op::kSubtract:
      return FromInteger(type, a - b);
    case Op::kMultiply:
      return FromInteger(type, a * b);
    case Op::kDivide:
      return FromInteger(type, Divide(type, a, b));
    case Op::kRemainder:
      return FromInteger(type, a - Divide(type, a, b) * b);
    case Op::kAnd:
      return a & b;
    case Op::kOr:
      return a | b;
    case Op::kXor:
      return a ^ b;
    case Op::kShiftLeft:
      return FromInteger(type, a << (b & (8 * SizeOf(type) - 1)));
    case Op::kShiftRight:
      b &= 8 * SizeOf(type) - 1;
      return IsSigned(type) ? static_cast<Word>(AsSigned(a) >> b) : a >> b;
    case Op::kLess:
      return IsSigned(type) ? AsSigned(a) < AsSigned(b) : a < b;
    case Op::kLessEqual:
      return IsSigned(type) ? AsSigned(a) <= AsSigned(b) : a <= b;
    case Op::kEqual:
      return a == b;
    default:
      return a != b;
  }
}

inline Word Evaluate(const Instruction& in, Word a, Word b, Word c) {
  switch (in.op) {
    case Op::kMove:
      return a;
    case Op::kSelect:
      return a != 0 ? b : c;
    case Op::kConvert:
      return ConvertWord(a, static_cast<Scalar>(in.immediate), in.type);
    case Op::kToBits:
      return ToBits(in.type, a);
    case Op::kFromBits:
      return FromBits(in.type, a);
    case Op::kFunction:
      return CallFunction(static_cast<int>(in.immediate), in.type, a, b, c);
    case Op::kAdvance:
      return (a & ~kOffsetMask) | ((a + b * static_cast<Word>(in.immediate)) & kOffsetMask);
    default:
      return IsReal(in.type) ? EvaluateReal(in.op, in.type, AsReal(a), AsReal(b))
                             : EvaluateInteger(in.op, in.type, a, b);
  }
}

}  // namespace clgauge::drive::sim
