// A device buffer that detects accesses beyond its ends, in one of two ways.
//
// With guard pages, the default on a CPU device, the buffer is host memory between inaccessible
// pages, so a stray read or write faults. With guard zones, it is a sub-buffer between two runs of
// known bytes, and IsIntact detects a stray write afterwards.
#pragma once

#include <memory>

#include "support/job/argument.h"
#include "support/opencl/context.h"
#include "support/system/guarded_pages.h"
#include "support/workbench/protocol.h"

namespace clgauge::drive {

class GuardedBuffer {
 public:
  // With guard pages, an overrun ends the process, and the exit status encodes `position`, the
  // index of the kernel's parameter.
  GuardedBuffer(const Context& context, uint64_t size, Guard guard, size_t position);

  const cl::Buffer& handle() const { return buffer_; }
  // Whether the bytes next to the buffer are as they were.
  bool IsIntact() const;

 private:
  const Context& context_;
  uint64_t size_;
  std::unique_ptr<GuardedPages> pages_;
  cl::Buffer whole_;  // With zones: the buffer and its zones.
  cl::Buffer buffer_;
  Bytes before_;
  Bytes after_;
};

}  // namespace clgauge::drive
