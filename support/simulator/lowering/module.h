// A compiled source, from which each kernel can be lowered.
#pragma once

#include <llvm-c/Types.h>

#include <string>

#include "support/simulator/code.h"

namespace clgauge::drive::sim {

class Module {
 public:
  // Throws Unsupported if this LLVM cannot read the bitcode.
  explicit Module(const std::string& bitcode);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  // Throws Unsupported.
  Code Lower(const std::string& kernel) const;

 private:
  LLVMContextRef context_;
  LLVMModuleRef module_ = nullptr;
};

}  // namespace clgauge::drive::sim
