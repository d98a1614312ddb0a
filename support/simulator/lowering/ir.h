// Helpers for LLVM's C interface, which is used because it changes little between releases.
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

// The opcode of an instruction or a constant expression; LLVMUserOp1 for any other value.
LLVMOpcode OpcodeOf(Ir value);
std::string_view NameIn(Ir value);
std::vector<Ir> UsersOf(Ir value);
std::vector<Ir> InstructionsOf(LLVMBasicBlockRef block);
std::optional<uint64_t> IntegerIn(Ir value);
// The name of the called function, or "" for an indirect call.
std::string_view CalleeOf(Ir call);
bool HasKind(LLVMTypeRef type, LLVMTypeKind kind);
bool IsAggregate(LLVMTypeRef type);
// The type in which the simulator holds a scalar, a vector or a pointer. Void has 0 lanes. Throws
// Unsupported for structs, arrays and integers of unusual widths.
NumericType ShapeOf(LLVMTypeRef type);
inline NumericType ShapeOf(Ir value) { return ShapeOf(LLVMTypeOf(value)); }
// The value that leads to successor `i` of a switch.
Ir CaseValue(Ir in, unsigned i);
// The type of the struct that a `byval` parameter points to, or null for any other parameter.
LLVMTypeRef ByValueType(Ir function, unsigned parameter);
// The operands of a metadata node, with nulls for those that are absent.
std::vector<Ir> NodeOperands(Ir node);

}  // namespace clgauge::drive::sim
