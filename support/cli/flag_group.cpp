#include "support/cli/flag_group.h"

#include <CLI/CLI.hpp>
#include <algorithm>

namespace clgauge {

CLI::Option* FlagGroup::Value(const std::string& flag, const std::string& placeholder,
                              const std::string& help,
                              const std::function<void(const FlagValue&)>& take) {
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

CLI::Option* FlagGroup::Switch(const std::string& flag, const std::string& help, bool& target) {
  return Value(flag, " ", help, [&target](const FlagValue& value) { target = value.Truth(); })
      ->expected(0, 1);
}

}  // namespace clgauge
