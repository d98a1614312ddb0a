// A device buffer that notices accesses beyond its ends.
#pragma once

#include <memory>

#include "support/job/argument.h"
#include "support/opencl/context.h"
#include "support/system/guarded_pages.h"
#include "support/workbench/protocol.h"

namespace clgauge::drive {

class GuardedBuffer {
 public:
  // With pages, the process exits on an overrun, with a status that tells the parameter's position.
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
