// The built-ins that read and write buffers: vector accesses, copies and atomics.
#include <map>
#include <set>

#include "support/simulator/emit/builtins.h"

namespace clgauge::drive::sim {
namespace {

// vloadN and vstoreN, and their _half and a_half forms.
MaybeLanes AccessVector(Builder& builder, const Call& call) {
  std::string_view name = call.name;
  const bool stores = TakePrefix(name, "vstore");
  if (!stores && !TakePrefix(name, "vload")) return std::nullopt;
  const bool aligned = TakePrefix(name, "a");
  const bool halves = TakePrefix(name, "_half");
  NumericType type =
      stores ? NumericType{call[0].type, static_cast<int>(call[0].lanes.size())} : call.result;
  if (halves) type.scalar = Scalar::kHalf;
  const size_t stride = aligned ? type.Size() : type.lanes * SizeOf(type.scalar);
  const Register pointer = builder.Advance(call.arguments.back()[0], call[stores ? 1 : 0][0],
                                           static_cast<int64_t>(stride));
  const size_t alignment = aligned ? stride : 0;
  if (!stores) return builder.Load(type, pointer, alignment);
  const Lanes lanes = EachLane(type.lanes, [&](size_t i) {
    const Register lane = call[0][i] == kUndefined ? kZero : call[0][i];
    return halves ? RoundReal(builder, lane, call[0].type, type.scalar, name) : lane;
  });
  builder.Store({type.scalar, lanes}, pointer, alignment);
  return Lanes{};
}

// Emits an async copy as a loop whose elements are divided among the group's work-items.
// wait_group_events is then simply a barrier.
void CopyAsGroup(Builder& builder, const Call& call, Register to_stride, Register from_stride) {
  const NumericType type = {RegisterTypeOf(call.first.scalar),
                            call.first.lanes == 3 ? 4 : call.first.lanes};
  const auto element = [&](const Value& pointer, Register i, Register stride) {
    return builder.Advance(pointer[0], builder.Compute(Op::kMultiply, Scalar::kLong, i, stride),
                           static_cast<int64_t>(type.Size()));
  };
  const Register first = builder.AskOverAllDimensions(Query::kLocalId);
  builder.Repeat(first, call[2][0], builder.AskOverAllDimensions(Query::kLocalSize),
                 [&](Register i) {
                   const Lanes lanes = builder.Load(type, element(call[1], i, from_stride));
                   builder.Store({type.scalar, lanes}, element(call[0], i, to_stride));
                 });
}

// Work-items run one at a time, so an atomic needs no more than a read and a write.
struct Atom {
  Builder& builder;
  Scalar type;
  Register pointer;

  Register Load() const {
    builder.SetAtomic(true);
    const Register value = builder.Load({RegisterTypeOf(type)}, pointer)[0];
    builder.SetAtomic(false);
    return value;
  }

  void Store(Register value) const {
    builder.SetAtomic(true);
    builder.Store({RegisterTypeOf(type), {value}}, pointer);
    builder.SetAtomic(false);
  }

  // Update and Swap both return the old value.
  MaybeLanes Update(std::string_view operation, Register operand) const {
    static const std::map<std::string_view, Op> kOperations = {
        {"add", Op::kAdd},      {"sub", Op::kSubtract}, {"and", Op::kAnd},
        {"or", Op::kOr},        {"xor", Op::kXor},      {"min", Op::kFunction},
        {"max", Op::kFunction}, {"xchg", Op::kMove},    {"exchange", Op::kMove}};
    const auto found = kOperations.find(operation);
    if (found == kOperations.end()) return std::nullopt;
    const Register old = Load();
    if (found->second == Op::kFunction) {
      const Register typed = builder.Convert(old, RegisterTypeOf(type), type);
      operand = builder.Function(operation, type, typed,
                                 builder.Convert(operand, RegisterTypeOf(type), type));
    } else if (found->second != Op::kMove) {
      operand = builder.Compute(found->second, RegisterTypeOf(type), old, operand);
    }
    Store(operand);
    return Lanes{old};
  }

  // Compare-and-swap. A second lane says whether the old value was the expected one.
  Lanes Swap(Register expected, Register desired) const {
    const Register old = Load();
    const Register equal = builder.Compute(Op::kEqual, Scalar::kLong, old, expected);
    Store(builder.Compute(Op::kSelect, RegisterTypeOf(type), equal, desired, old));
    return {old, equal};
  }
};

}  // namespace

MaybeLanes CallMemoryFunction(Builder& builder, const Call& call) {
  static const std::set<std::string_view> kWithoutEffect = {
      "mem_fence", "read_mem_fence", "write_mem_fence", "atomic_work_item_fence",
      "prefetch",  "printf",         "get_fence"};
  if (kWithoutEffect.contains(call.name)) return Lanes(call.result.lanes, kZero);
  const Register one = builder.Constant(1);
  if (call.name == "async_work_group_copy") {
    CopyAsGroup(builder, call, one, one);
  } else if (call.name == "async_work_group_strided_copy") {
    CopyAsGroup(builder, call, call.first_is_local ? one : call[3][0],
                call.first_is_local ? call[3][0] : one);
  } else {
    return AccessVector(builder, call);
  }
  return Lanes{kZero};
}

// Handles OpenCL 1.0's atom_ functions, 1.1's atomic_ functions and the C11 atomics. Memory orders
// and scopes make no difference in the simulator.
MaybeLanes CallAtomicFunction(Builder& builder, const Call& call) {
  std::string_view name = call.name;
  if (!TakePrefix(name, "atomic_") && !TakePrefix(name, "atom_")) return std::nullopt;
  TakePrefix(name, "fetch_");
  name = name.substr(0, name.find("_explicit"));
  const Atom atom{builder, call.first.scalar, call[0][0]};
  const Register one = builder.Constant(1);
  if (name == "load") return Lanes{atom.Load()};
  if (name == "store" || name == "init" || name == "flag_clear") {
    atom.Store(name == "flag_clear" ? kZero : call[1][0]);
    return Lanes{};
  }
  if (name == "inc" || name == "dec") return atom.Update(name == "inc" ? "add" : "sub", one);
  if (name == "flag_test_and_set") return Lanes{builder.Not(atom.Swap(kZero, one)[1])};
  if (name == "cmpxchg") {
    Lanes results = atom.Swap(call[1][0], call[2][0]);
    results.resize(call.result.lanes);
    return results;
  }
  if (name.starts_with("compare_exchange")) {
    const Scalar type = RegisterTypeOf(atom.type);
    const Lanes results = atom.Swap(builder.Load({type}, call[1][0])[0], call[2][0]);
    builder.Store({type, {results[0]}}, call[1][0]);
    return Lanes{results[1]};
  }
  return call.arguments.size() > 1 ? atom.Update(name, call[1][0]) : std::nullopt;
}

}  // namespace clgauge::drive::sim
