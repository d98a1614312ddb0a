// A Pass runs one kernel over a range of work-groups.
//
// A display's watchdog resets a GPU whose launch takes too long, so the range is split into short
// launches, called slices. For example, 1,000 work-groups with a slice of 400 run as launches of
// 400, 400 and 200. Each launch gets the index of its first work-group as kernel argument 0.
#pragma once

#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/measure/session.h"
#include "support/opencl/buffer.h"

namespace clgauge {

// A kernel argument given as bytes: a struct whose size depends on the case, say.
struct ByValue {
  std::span<const std::byte> bytes;
};

struct Pacing {
  uint64_t slice = 1;
  double seconds = 0;  // The time of one slice.

  double SecondsFor(uint64_t parts) const {
    return seconds * static_cast<double>(parts) / static_cast<double>(slice);
  }
};

// Mali's and Adreno's watchdogs reset the device after 500 ms.
inline constexpr double kLongestLaunchSeconds = 0.1;

// Throws a Skip if one work-group's time, `seconds`, is too long for a launch, since slicing cannot
// shorten it. A larger --budget raises the limit.
void RequireShortGroup(const Settings& settings, double seconds);

// Finds how many parts of some work (work-groups, say) fit in one launch of about
// `longest_seconds`. Calls `launch` with a count of 1, and then with growing counts up to `most`.
Pacing FindPace(Session& session, uint64_t most, double longest_seconds,
                const std::function<Events(uint64_t count)>& launch);

class Pass {
 public:
  // `arguments` are the kernel's arguments after the one that the prelude's SLICED macro declares.
  // The pass keeps any Buffers among them alive.
  template <typename... Arguments>
  Pass(cl::Kernel kernel, uint64_t groups, size_t group_size, const Arguments&... arguments)
      : kernel_(std::move(kernel)), groups_(groups), group_size_(group_size), slice_(groups) {
    (AddArgument(arguments), ...);
  }

  // Sets the kernel's next argument. Call this for an argument that only some variants take.
  template <typename T>
  void AddArgument(const T& argument) {
    const cl_uint index = next_argument_++;
    if constexpr (std::is_same_v<T, Buffer>) {
      buffers_.push_back(argument);
      kernel_.setArg(index, argument.handle);
    } else if constexpr (std::is_same_v<T, ByValue>) {
      kernel_.setArg(index, argument.bytes.size(), argument.bytes.data());
    } else {
      kernel_.setArg(index, argument);
    }
  }

  // Runs the whole range `times` times over.
  Pass& Repeat(uint64_t times) {
    repeats_ = times;
    return *this;
  }

  // Finds how many groups fit in one short launch, and returns the seconds that the whole pass
  // will take. Leaves the kernel's outputs partly written.
  double Pace(Session& session);
  // Enqueues every slice, and appends an entry for each to `events`. Events cost device time, so
  // the entries are null except for the first in `events` and, unless `more_follow`, the last.
  void Enqueue(const cl::CommandQueue& queue, Events& events, bool more_follow = false);

  uint64_t GroupsInAll() const { return groups_ * repeats_; }

 private:
  cl::Event EnqueueSlice(const cl::CommandQueue& queue, uint64_t first, uint64_t count,
                         bool with_event);

  cl::Kernel kernel_;
  uint64_t groups_;
  size_t group_size_;
  uint64_t slice_;
  uint64_t repeats_ = 1;
  cl_uint next_argument_ = 1;  // Argument 0 is the one that SLICED declares.
  std::vector<Buffer> buffers_;
};

// A count as a kernel's uint argument. Throws a Skip if it does not fit.
cl_uint KernelCount(uint64_t count);

}  // namespace clgauge
