#include "support/simulator/emit/emitter.h"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "support/simulator/arithmetic.h"
#include "support/simulator/emit/compact.h"

namespace clgauge::drive::sim {
namespace {

constexpr size_t kMaxInstructions = 2'000'000;

}  // namespace

Scalar IntegerOfSize(size_t size) {
  return static_cast<Scalar>(2 * std::bit_width(size) - 1);  // kChar, kShort, kInt or kLong.
}

Scalar UnsignedOf(Scalar type) {
  return IsSigned(type) ? static_cast<Scalar>(static_cast<int>(type) + 1) : type;
}

Scalar RegisterTypeOf(Scalar type) {
  return IsReal(type) || type == Scalar::kBool ? type : IntegerOfSize(SizeOf(type));
}

Emitter::Emitter(const Signature& bound) : bound_(bound) {
  code_.constants.push_back(0);  // kUndefined.
}

void Emitter::SetLine(int line, std::string_view file) {
  line_ = line;
  std::vector<std::string>& files = code_.files;
  if (files[file_] == file) return;
  file_ = std::ranges::find(files, file) - files.begin();
  if (file_ == files.size()) files.emplace_back(file);
}

void Emitter::Fail(const std::string& what) const {
  throw Unsupported(what + " in line " + std::to_string(line_));
}

Instruction& Emitter::Emit(Op op, Register a, Register b, int64_t immediate) {
  if (code_.instructions.size() > kMaxInstructions) throw Unsupported("a kernel of this length");
  return code_.instructions.emplace_back(Instruction{.op = op,
                                                     .is_atomic = atomic_,
                                                     .is_sampling = sampling_,
                                                     .a = a,
                                                     .b = b,
                                                     .line = line_,
                                                     .file = file_,
                                                     .immediate = immediate});
}

Register Emitter::Compute(Op op, Scalar type, Register a, Register b, Register c,
                          int64_t immediate) {
  if (op <= Op::kAdvance && a < 0 && b < 0 && c < 0) {
    return Constant(Evaluate({.op = op, .type = type, .immediate = immediate}, ConstantIn(a),
                             ConstantIn(b), ConstantIn(c)));
  }
  if (op == Op::kSelect && a < 0) return ConstantIn(a) != 0 ? b : c;
  Instruction& in = Emit(op, a, b, immediate);
  in.type = type;
  in.c = c;
  return in.result = NewRegister();
}

Register Emitter::Function(std::string_view name, Scalar type, Register a, Register b, Register c) {
  const std::optional<int> number = FindFunction(name, type);
  if (!number) Fail("the function '" + std::string(name) + "'");
  return Compute(Op::kFunction, type, a, b, c, *number);
}

Register Emitter::Convert(Register value, Scalar from, Scalar to) {
  const bool widens = SizeOf(to) > SizeOf(from) && IsReal(from) == IsReal(to);
  const bool keeps_word =
      from == to || (widens && (!IsSigned(from) || IsSigned(to))) ||
      (!IsReal(from) && !IsReal(to) && (SizeOf(to) == sizeof(Word) || from == Scalar::kBool));
  if (keeps_word) return value;
  value = Compute(Op::kConvert, to, value, kZero, kZero, static_cast<int64_t>(from));
  return to == Scalar::kHalf ? Function("round_to_half", to, value) : value;
}

Register Emitter::Pick(const Value& vector, Register index) {
  if (index < 0) return vector[ConstantIn(index) % vector.lanes.size()];
  Register picked = vector[0];
  for (size_t i = 1; i < vector.lanes.size(); ++i) {
    const Register is_this = Compute(Op::kEqual, Scalar::kLong, index, Constant(i));
    picked = Compute(Op::kSelect, vector.type, is_this, vector[i], picked);
  }
  return picked;
}

Value Emitter::Reinterpret(const Value& value, NumericType type) {
  const size_t from = SizeOf(value.type);
  const size_t to = SizeOf(type.scalar);
  if (value.type == type.scalar) return value;
  Lanes bits;
  for (const Register lane : value.lanes) bits.push_back(Compute(Op::kToBits, value.type, lane));
  Value result{type.scalar, {}};
  for (size_t at = 0; at < type.lanes * to; at += to) {
    Register word = bits.at(at / from);
    if (at % from != 0)
      word = Compute(Op::kShiftRight, Scalar::kUlong, word, Constant(at % from * 8));
    for (size_t part = from; part < to; part += from) {
      const Register high = bits.at((at + part) / from);
      word = Compute(Op::kOr, Scalar::kUlong, word,
                     Compute(Op::kShiftLeft, Scalar::kUlong, high, Constant(part * 8)));
    }
    result.lanes.push_back(Compute(Op::kFromBits, type.scalar, word));
  }
  return result;
}

Register Emitter::Ask(Query query, Register dimension) {
  return Compute(Op::kQuery, Scalar::kLong, dimension, kZero, kZero, static_cast<int64_t>(query));
}

Register Emitter::AskOverAllDimensions(Query query) {
  return Compute(Op::kQuery, Scalar::kLong, kZero, Constant(1), kZero, static_cast<int64_t>(query));
}

Lanes Emitter::NewVariable(size_t lanes) {
  Lanes variable(lanes);
  for (Register& lane : variable) variables_.insert(lane = NewRegister());
  return variable;
}

Lanes Emitter::NewUnsetVariable(size_t lanes, const std::string& name) {
  Lanes variable = NewVariable(lanes);
  for (const Register lane : variable) {
    Instruction& in = Emit(Op::kMove, kZero, kZero, std::ssize(code_.variable_names));
    in.result = lane;
    in.declares_variable = true;
  }
  code_.variable_names.push_back(name);
  return variable;
}

bool Emitter::IsSettledSince(Register r, Register mark) const {
  return r < 0 || (r >= mark && !variables_.contains(r));
}

void Emitter::Move(const Lanes& to, Lanes from, bool is_alternative) {
  const size_t count = std::min(to.size(), from.size());
  for (size_t i = 0; i < count; ++i) {
    if (std::count(to.data(), to.data() + i, from[i]) != 0) {
      from[i] = Compute(Op::kMove, Scalar::kLong, from[i]);
    }
  }
  for (size_t i = 0; i < count; ++i) {
    if (from[i] == to[i] || from[i] == kUndefined) continue;
    Instruction& in = Emit(Op::kMove, from[i]);
    in.result = to[i];
    in.is_alternative = is_alternative;
  }
}

Register Emitter::Constant(Word word) {
  const auto [entry, added] =
      constants_.try_emplace(word, -1 - static_cast<Register>(code_.constants.size()));
  if (added) code_.constants.push_back(word);
  return entry->second;
}

Emitter::Label Emitter::NewLabel() {
  labels_.push_back(-1);
  return static_cast<Label>(labels_.size()) - 1;
}

void Emitter::Repeat(Register first, Register end, Register step,
                     const std::function<void(Register)>& body) {
  const Label top = NewLabel();
  const Label done = NewLabel();
  const Lanes counter = NewVariable(1);
  Move(counter, {first});
  Place(top);
  Emit(Op::kJumpIfZero, Compute(Op::kLess, Scalar::kUlong, counter[0], end), kZero, done);
  body(counter[0]);
  Move(counter, {Compute(Op::kAdd, Scalar::kUlong, counter[0], step)});
  Jump(top);
  Place(done);
}

Code Emitter::Finish(size_t parameter_count) {
  // A finished work-item's `next` is the second kStop. That of a work-item waiting at a barrier is
  // at most the first, so the two states cannot be confused.
  Emit(Op::kStop);
  Emit(Op::kStop);
  for (Instruction& in : code_.instructions) {
    if (IsJump(in.op)) in.immediate = labels_[in.immediate];
  }
  code_.parameter_count = parameter_count;
  code_.register_count = next_register_;
  Compact(code_);
  return std::move(code_);
}

}  // namespace clgauge::drive::sim
