#include "support/simulator/lowering/module.h"

#include <llvm-c/BitReader.h>

#include "support/simulator/lowering/lowering.h"

namespace clgauge::drive::sim {

Module::Module(const std::string& bitcode) : context_(LLVMContextCreate()) {
  // The default handler prints the error and ends the process.
  LLVMContextSetDiagnosticHandler(
      context_, [](LLVMDiagnosticInfoRef, void*) {}, nullptr);
  LLVMMemoryBufferRef buffer =
      LLVMCreateMemoryBufferWithMemoryRangeCopy(bitcode.data(), bitcode.size(), "");
  const bool failed = LLVMParseBitcodeInContext2(context_, buffer, &module_) != 0;
  LLVMDisposeMemoryBuffer(buffer);
  if (!failed) return;
  LLVMContextDispose(context_);
  throw Unsupported("the bitcode of this release of clang");
}

Module::~Module() { LLVMContextDispose(context_); }  // This frees the module too.

Code Module::Lower(const std::string& kernel) const {
  Ir function = LLVMGetNamedFunction(module_, kernel.c_str());
  if (function == nullptr || LLVMIsDeclaration(function))
    throw Unsupported("the kernel, which clang does not see");
  return Lowering(module_).Run(function);
}

}  // namespace clgauge::drive::sim
