// Builds that a driver may run in the background, announcing their end with a callback.
#pragma once

#include <string>
#include <string_view>

#include "support/opencl/device.h"

namespace clgauge {

// Callbacks come early, late or never, so the program's own status says when a build has ended.
class AsyncBuild {
 public:
  AsyncBuild(cl::Program program, const Device& device, std::string options, std::string_view name);

  // Throws BuildFailure as Build does.
  void Wait() const;
  // Throws unless the callback has come, or comes soon.
  void ExpectCallback() const;

 private:
  cl::Program program_;
  const Device* device_;
  std::string options_;
  std::string name_;
  bool refused_ = false;
};

}  // namespace clgauge
