// A group of flags, which is one section of --help. Their values go to our own parsers (see
// values.h), whose error messages state the accepted range.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "support/cli/values.h"

// CLI11's header takes seconds to compile, so only code that calls CLI11 itself includes it.
namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace clgauge {

class FlagGroup {
 public:
  FlagGroup(CLI::App& app, std::string title) : app_(app), title_(std::move(title)) {}

  CLI::App& app() const { return app_; }
  const std::string& title() const { return title_; }

  // `take` is called for each use of the flag, in order.
  CLI::Option* Value(const std::string& flag, const std::string& placeholder,
                     const std::string& help, const std::function<void(const FlagValue&)>& take);

  // `target` is a uint64_t, or an optional one.
  template <typename Target>
  void Count(const std::string& flag, const std::string& help, Target& target, uint64_t least,
             uint64_t most) {
    Value(flag, "N", help,
          [&target, least, most](const FlagValue& value) { target = value.Count(least, most); });
  }

  // A boolean flag, which may stand alone or take true or false.
  CLI::Option* Switch(const std::string& flag, const std::string& help, bool& target);

 private:
  CLI::App& app_;
  std::string title_;
};

}  // namespace clgauge
