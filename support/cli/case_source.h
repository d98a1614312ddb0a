// Cases that cannot be registered before main, because flags name them and only a device can tell
// what they are: the kernels in a source file, for example. A program gives one source to Main.
#pragma once

#include <string>
#include <vector>

#include "support/measure/settings.h"
#include "support/report/format.h"

namespace clgauge {

// The base class adds nothing. The members may throw UsageError.
class CaseSource {
 public:
  virtual ~CaseSource() = default;

  struct Example {
    std::string flags;
    std::string purpose;
  };
  // For the opening of --help.
  virtual std::vector<Example> Examples() const { return {}; }

  // The rest are called once the flags are read, in this order.

  // Must throw if writing `path`, for the flag or stream `output`, would replace one of its inputs.
  virtual void ProtectInputs(const std::string& /*output*/, const std::string& /*path*/) const {}
  // Whether the flags ask for any of its cases. If so, AddCases registers them.
  virtual bool HasCases() const { return false; }
  virtual void AddCases(const Settings& /*settings*/, const Device& /*device*/) {}
  // A filter for other cases that must run too, whatever is chosen; or "".
  virtual std::string RequiredCases() const { return ""; }
  // For people, after the last row. It is made in another process than the one that ran the cases.
  virtual std::string Summary(const std::vector<Row>& /*rows*/) const { return ""; }
};

}  // namespace clgauge
