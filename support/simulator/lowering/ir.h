// Conveniences over LLVM's C interface, which stays the same from release to release.
#pragma once

#include <llvm-c/Core.h>

#include <optional>
#include <string_view>
#include <vector>

#include "support/job/scalar.h"

namespace clgauge::drive::sim {

using Ir = LLVMValueRef;

// The numbers of SPIR's address spaces.
enum : unsigned { kPrivateSpace, kGlobalSpace, kConstantSpace, kLocalSpace };

// Of an instruction or a constant expression, and otherwise LLVMUserOp1.
LLVMOpcode OpcodeOf(Ir value);
std::string_view NameIn(Ir value);
std::vector<Ir> UsersOf(Ir value);
std::vector<Ir> InstructionsOf(LLVMBasicBlockRef block);
std::optional<uint64_t> IntegerIn(Ir value);
// Of a call; "" if it is not direct.
std::string_view CalleeOf(Ir call);
bool HasKind(LLVMTypeRef type, LLVMTypeKind kind);
bool IsAggregate(LLVMTypeRef type);
// How a scalar or a vector is held. Void has no lanes. Throws Unsupported for other types.
NumericType ShapeOf(LLVMTypeRef type);
inline NumericType ShapeOf(Ir value) { return ShapeOf(LLVMTypeOf(value)); }
// The value that leads to successor `i` of a switch.
Ir CaseValue(Ir in, unsigned i);
// The struct that a function's parameter points to, if it stands for a copy of it.
LLVMTypeRef ByValueType(Ir function, unsigned parameter);
// With nulls for operands that are absent.
std::vector<Ir> NodeOperands(Ir node);

}  // namespace clgauge::drive::sim
