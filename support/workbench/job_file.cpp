#include "support/workbench/job_file.h"

#include "support/cli/help.h"

// On some malformed input, toml++ fails an assertion before it reports the parse error; under
// NDEBUG the assertion becomes a compiler assumption. Turn off both.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_ENABLE_FORMATTERS 0

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>
#include <set>

#include "support/job/text_file.h"
#include "support/system/text.h"
#include "support/system/usage_error.h"

namespace clgauge::drive {
namespace {

std::string TextOfValue(const std::string& key, const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* whole = value.as_integer()) return fmt::to_string(whole->get());
  if (const auto* real = value.as_floating_point()) return fmt::to_string(real->get());
  if (const auto* truth = value.as_boolean()) return fmt::to_string(truth->get());
  throw UsageError(key + " takes text in quotes, a number, true or false");
}

// Converts a TOML value to one string for each time the flag would appear on a command line.
std::vector<std::string> UsesOfFlag(const std::string& key, const toml::node& value) {
  static const std::set<std::string> repeatable = {"arg", "expect", "restrict", "sweep", "tune"};
  static const std::map<std::string, const char*> separators = {
      {"srcs", ","},  {"kernel", ","}, {"device", ","},       {"variant", ","},
      {"gsize", ","}, {"lsize", ","},  {"cl_build_opt", " "}, {"benchmark_context", ","}};
  const toml::array* list = value.as_array();
  if (list == nullptr) return {TextOfValue(key, value)};
  std::vector<std::string> texts;
  for (const toml::node& item : *list) texts.push_back(TextOfValue(key, item));
  if (texts.empty() || repeatable.contains(key)) return texts;
  const auto names_kernel = [](const std::string& text) {
    return text.find(':') != std::string::npos;
  };
  if (key.ends_with("size") && std::any_of(texts.begin(), texts.end(), names_kernel)) return texts;
  if (!separators.contains(key)) throw UsageError(key + " takes one value, not a list");
  return {fmt::to_string(fmt::join(texts, separators.at(key)))};
}

std::string AdviceOnSyntax(std::string_view error) {
  if (error.find("redefine") != std::string_view::npos) {
    return R"(; a flag that is repeated takes a list, as in arg = ["n=64", "m=8"])";
  }
  const bool is_in_list = error.find("parsing array") != std::string_view::npos;
  return is_in_list ? "" : R"(; the file is TOML, with lines such as srcs = "gemm.cl")";
}

// Reads the TOML file for CLI11. It passes the values to the flags directly instead of returning
// them, so that an error can name the line, which only this class knows.
class JobFileReader : public CLI::ConfigBase {
 public:
  explicit JobFileReader(CLI::App& app) : app_(app) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    const std::string path = app_.get_config_ptr()->results().back();
    std::string place = path;
    try {
      const toml::table table =
          toml::parse(DecodeText(std::string(std::istreambuf_iterator<char>(input), {})));
      if (table.empty()) throw UsageError("the file holds no flags");
      for (const auto& [key, value] : table) {
        place = fmt::format("{}:{}", path, key.source().begin.line);
        Apply(std::string(key.str()), value);
      }
    } catch (const toml::parse_error& error) {
      throw UsageError(fmt::format("--config: {}:{}:{}: {}{}", path, error.source().begin.line,
                                   error.source().begin.column, error.description(),
                                   AdviceOnSyntax(error.description())));
    } catch (const std::runtime_error& error) {
      throw UsageError(fmt::format("--config: {}: {}", place, error.what()));
    }
    return {};
  }

 private:
  CLI::Option& FlagNamed(const std::string& key) const {
    if (key == "config" || key == "help" || key == "version") {
      throw UsageError(fmt::format("--{} is for the command line only", key));
    }
    if (CLI::Option* flag = app_.get_option_no_throw("--" + key)) return *flag;
    const std::string nearest = NearestFlag(app_, key);
    const std::string advice = nearest.empty() ? " (see --help)" : "; write " + nearest;
    throw UsageError(fmt::format("there is no flag '{}'{}", Printable(key), advice));
  }

  void Apply(const std::string& key, const toml::node& value) const {
    if (value.is_table() || value.is_array_of_tables()) {
      throw UsageError(fmt::format(
          R"({} is a table, and a job has none: write each flag as in tune = ["A=1,2", "B=4,8"])",
          Printable(key)));
    }
    CLI::Option& flag = FlagNamed(key);
    const std::vector<std::string> uses = UsesOfFlag(key, value);
    if (flag.count() > 0 || uses.empty()) return;  // The command line overrides the file.
    flag.add_result(uses);
    flag.run_callback();
  }

  CLI::App& app_;
};

}  // namespace

void AddJobFile(FlagGroup& flags) {
  CLI::App& app = flags.app();
  app.set_config("--config", "", "Read further flags from a TOML file")
      ->option_text("FILE")
      ->group(flags.title());
  app.config_formatter(std::make_shared<JobFileReader>(app));
}

}  // namespace clgauge::drive
