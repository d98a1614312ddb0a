// A section of --help whose flags hand their text to our own parsers, for messages that name
// limits.
#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "support/cli/values.h"

namespace clgauge {

class FlagGroup {
 public:
  FlagGroup(CLI::App& app, std::string title) : app_(app), title_(std::move(title)) {}

  CLI::App& app() const { return app_; }
  const std::string& title() const { return title_; }

  // `take` is called for each use of the flag, in order.
  CLI::Option* Value(const std::string& flag, const std::string& placeholder,
                     const std::string& help, const std::function<void(const FlagValue&)>& take) {
    CLI::Option* option = app_.add_option(
        flag,
        [flag, take](const CLI::results_t& texts) {
          for (const std::string& text : texts) take({flag, text});
          return true;
        },
        help);
    // Google Benchmark also reads each of its flags from a variable of that name in capitals.
    if (flag.starts_with("--benchmark_")) {
      std::string variable = flag.substr(2);
      std::transform(variable.begin(), variable.end(), variable.begin(), ::toupper);
      option->envname(variable);
    }
    return option->take_all()->option_text(placeholder)->group(title_);
  }

  // `target` is a uint64_t, or an optional one.
  template <typename Target>
  void Count(const std::string& flag, const std::string& help, Target& target, uint64_t least,
             uint64_t most) {
    Value(flag, "N", help,
          [&target, least, most](const FlagValue& value) { target = value.Count(least, most); });
  }

  // Stands alone, or takes true or false.
  CLI::Option* Switch(const std::string& flag, const std::string& help, bool& target) {
    return Value(flag, " ", help, [&target](const FlagValue& value) { target = value.Truth(); })
        ->expected(0, 1);
  }

 private:
  CLI::App& app_;
  std::string title_;
};

}  // namespace clgauge
