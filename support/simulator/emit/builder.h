// Emits the simulator's instructions, folding constants.
#pragma once

#include <functional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "support/simulator/code.h"

namespace clgauge::drive::sim {

using Lanes = std::vector<Register>;

// LLVM's integers have no sign. Between instructions they are held as signed, and a pointer as
// a long; an operation that needs them unsigned converts them, and its result back.
struct Value {
  Scalar type = Scalar::kLong;
  Lanes lanes;

  // A scalar stands for every lane.
  Register operator[](size_t lane) const { return lanes[lanes.size() == 1 ? 0 : lane]; }
};

// A lane that nobody wants. It reads as zero, and is left out of stores.
constexpr Register kUndefined = -2;
// Registers below this one keep their numbers, for kTexel's coordinates.
constexpr Register kFixedRegisters = 3;

Scalar IntegerOfSize(size_t size);
Scalar UnsignedOf(Scalar type);
// The type in which a value is held.
Scalar HeldAs(Scalar type);

class Builder {
 public:
  using Label = int64_t;

  Builder();

  void SetLine(int line) { line_ = line; }
  // Throws Unsupported, naming the current line.
  [[noreturn]] void Fail(const std::string& what) const;

  Instruction& Emit(Op op, Register a = kZero, Register b = kZero, int64_t immediate = 0);
  Register Compute(Op op, Scalar type, Register a, Register b = kZero, Register c = kZero,
                   int64_t immediate = 0);
  Register Function(std::string_view name, Scalar type, Register a, Register b = kZero,
                    Register c = kZero);
  Register Convert(Register value, Scalar from, Scalar to);
  Register Not(Register truth) { return Compute(Op::kEqual, Scalar::kInt, truth); }
  // The lane at an index that need not be constant.
  Register Pick(const Value& vector, Register index);
  Value Reinterpret(const Value& value, NumericType type);
  Register Ask(Query query, Register dimension = kZero);
  Register AskOverAllDimensions(Query query);

  Register NewRegister() { return next_register_++; }
  // Registers that are written more than once.
  Lanes NewVariable(size_t lanes);
  // Whether the register is constant, or got its only value since NextRegister() gave `mark`.
  bool IsSettledSince(Register r, Register mark) const;
  Register NextRegister() const { return next_register_; }
  // All lanes at once, as `v = v.yx` needs.
  void Move(const Lanes& to, Lanes from, bool is_alternative = false);

  Register Constant(Word word);
  Register Number(Scalar type, long double number) { return Constant(FromNumber(type, number)); }
  Word ConstantIn(Register r) const { return code_.Constant(r); }

  Label NewLabel();
  void Place(Label label) { labels_[label] = static_cast<int64_t>(code_.instructions.size()); }
  void Jump(Label label) { Emit(Op::kJump, kZero, kZero, label); }
  int64_t NewLoop() { return static_cast<int64_t>(code_.loop_count++); }
  // A loop inside a built-in, which is not counted among the kernel's.
  void Repeat(Register first, Register end, Register step,
              const std::function<void(Register)>& body);

  // Returns a pointer to it.
  Register NewRegion(Region region);
  Region& RegionAt(Register pointer) { return code_.regions[RegionOf(ConstantIn(pointer))]; }
  Register Advance(Register pointer, Register count, int64_t size);
  // Accesses through it reach only the work-item's own variables, or tables of constants.
  void NotePrivate(Register pointer);
  bool IsPrivate(Register pointer) const;
  // Lanes that `wanted` lacks are left undefined. An alignment of 0 is that of one lane.
  Lanes Load(NumericType type, Register pointer, size_t alignment = 0, uint32_t wanted = ~0U);
  void Store(const Value& value, Register pointer, size_t alignment = 0);
  void Copy(Register to, Register from, uint64_t size);
  void SetAtomic(bool atomic) { atomic_ = atomic; }

  Code Finish(size_t parameter_count);

 private:
  Instruction& Access(Op op, Scalar type, Register pointer, size_t offset, bool& is_first);
  void CheckAlignment(Scalar type, size_t lanes, Register pointer, size_t alignment);

  Code code_;
  std::unordered_map<Word, Register> constants_ = {{0, kZero}};
  std::unordered_set<Register> variables_;
  std::unordered_set<Register> private_pointers_;
  std::vector<int64_t> labels_;
  Register next_register_ = kFixedRegisters;
  int line_ = 0;
  bool atomic_ = false;
};

}  // namespace clgauge::drive::sim
