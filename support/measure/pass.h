// One kernel over a range of work-groups, cut into launches that stay far below display watchdogs.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/measure/session.h"
#include "support/opencl/buffer.h"

namespace clgauge {

class Pass {
 public:
  // `arguments` are those after the kernel's SLICED. The pass keeps its Buffers alive.
  template <typename... Arguments>
  Pass(cl::Kernel kernel, uint64_t groups, size_t group_size, const Arguments&... arguments)
      : kernel_(std::move(kernel)), groups_(groups), group_size_(group_size), slice_(groups) {
    [[maybe_unused]] cl_uint index = 1;
    (Bind(index++, arguments), ...);
  }

  // Runs the whole range `times` times over.
  Pass& Repeat(uint64_t times) {
    repeats_ = times;
    return *this;
  }

  // Launches one group, then ever more, to find how many fit in one short launch. Returns the
  // seconds that the whole pass will take. Leaves the kernel's outputs partly written.
  double Pace(Session& session);
  void Enqueue(const cl::CommandQueue& queue, Events& events);

  uint64_t GroupsInAll() const { return groups_ * repeats_; }

 private:
  template <typename T>
  void Bind(cl_uint index, const T& argument) {
    if constexpr (std::is_same_v<T, Buffer>) {
      buffers_.push_back(argument);
      kernel_.setArg(index, argument.handle);
    } else {
      kernel_.setArg(index, argument);
    }
  }
  cl::Event EnqueueSlice(const cl::CommandQueue& queue, uint64_t first, uint64_t count);

  cl::Kernel kernel_;
  uint64_t groups_;
  size_t group_size_;
  uint64_t slice_;
  uint64_t repeats_ = 1;
  std::vector<Buffer> buffers_;
};

// A count as a kernel's uint argument. Throws a Skip if it does not fit.
cl_uint KernelCount(uint64_t count);

}  // namespace clgauge
