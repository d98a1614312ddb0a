#include "support/cldrive/gflags.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "support/job/text_file.h"
#include "support/system/nearest.h"
#include "support/system/text.h"
#include "support/system/units.h"
#include "support/system/usage_error.h"

namespace clgauge::drive {
namespace {

constexpr int kMaxFlagfileDepth = 16;
constexpr size_t kMaxFlagfileBytes = 16 * kMiB;

bool LooksLikeFlag(const std::string& word) { return word.size() > 1 && word.front() == '-'; }

// "--num_runs" for "-num-runs=3".
std::string FlagIn(const std::string& word) {
  std::string name = word.substr(0, word.find('=')).substr(word.starts_with("--") ? 2 : 1);
  std::replace(name.begin(), name.end(), '-', '_');
  return "--" + name;
}

// Rewrites the arguments as CLI11 needs them: in reverse order, with two dashes before each flag,
// and with each value as a separate word. Given "--flag=", CLI11 would take the next word as the
// value.
std::vector<std::string> Respell(const CLI::App& app, const std::vector<std::string>& words) {
  const auto find = [&](const std::string& word) {
    return LooksLikeFlag(word) ? app.get_option_no_throw(FlagIn(word)) : nullptr;
  };
  std::vector<std::string> respelt;
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    const CLI::Option* option = find(*word);
    const std::string flag = LooksLikeFlag(*word) ? FlagIn(*word) : "";
    const size_t equals = std::min(word->find('='), word->size());
    if (option == nullptr || option->get_expected_min() == 0) {
      respelt.push_back(flag.empty() ? *word : flag + word->substr(equals));
    } else if (equals < word->size()) {
      respelt.insert(respelt.end(), {flag, word->substr(equals + 1)});
    } else {
      if (++word == words.end()) throw UsageError(flag + " needs a value");
      RefuseFlagAsValue({flag, *word}, find(*word) != nullptr);
      respelt.insert(respelt.end(), {flag, *word});
    }
  }
  return {respelt.rbegin(), respelt.rend()};
}

void AddGflag(CLI::App& app, const FlagSpec& flag) {
  const std::string name = FlagIn("--" + flag.name);
  const bool is_switch = flag.placeholder.empty();
  (is_switch ? app.add_flag(name) : app.add_option(name))
      ->each([&flag, name](const std::string& text) {
        flag.take({name, text});
      })
      ->trigger_on_parse();
  if (!is_switch) return;
  app.add_flag("--no" + name.substr(2))
      ->each([&flag, name](const std::string&) {
        flag.take({name, "false"});
      })
      ->trigger_on_parse();
}

// Reads without asking for the file's size, because the file may be a pipe.
std::string FlagfileBytes(std::istream& file) {
  std::string bytes(kMaxFlagfileBytes + 1, '\0');
  bytes.resize(file.read(bytes.data(), std::ssize(bytes)).gcount());
  if (bytes.size() > kMaxFlagfileBytes) throw UsageError("it is over the limit of 16 MiB");
  return bytes;
}

class GflagsParser {
 public:
  explicit GflagsParser(std::vector<FlagSpec> flags) : flags_(std::move(flags)) {
    const auto each = [this](const char* name,
                             const std::function<void(const std::string&)>& take) {
      flags_.push_back({name, "LIST", "", [take](const FlagValue& value) {
                          for (const std::string& item : SplitList(value.text)) take(item);
                        }});
    };
    each("flagfile", [this](const std::string& path) { ReadFlagfile(path); });
    each("fromenv", [this](const std::string& name) { ReadVariable(name, true); });
    each("tryfromenv", [this](const std::string& name) { ReadVariable(name, false); });
    each("undefok", [this](const std::string& name) {
      excused_.insert({FlagIn("--" + name), FlagIn("--no" + name)});
    });
  }

  GflagsExtras Run(const std::vector<std::string>& words) {
    Parse(words);
    for (const std::string& word : left_over_) {
      if (!LooksLikeFlag(word)) {
        extras_.positional.push_back(word);
      } else if (!excused_.contains(FlagIn(word))) {
        RefuseUnknown(FlagIn(word));
      }
    }
    return extras_;
  }

 private:
  [[noreturn]] void RefuseUnknown(const std::string& flag) const {
    std::vector<std::string> names;
    names.reserve(flags_.size());
    for (const FlagSpec& known : flags_) names.push_back(known.name);
    const std::string nearest = NearestName(flag.substr(2), names);
    throw UsageError("unknown flag " + flag +
                     (nearest.empty() ? " (see --help)" : "; did you mean --" + nearest + "?"));
  }

  // Each call has a parser of its own, since a flag file is read in the middle of a parse.
  void Parse(const std::vector<std::string>& words) {
    CLI::App app;
    app.allow_extras()->allow_windows_style_options(false)->set_help_flag();
    for (const FlagSpec& flag : flags_) AddGflag(app, flag);
    app.parse(Respell(app, words));
    for (const std::string& word : app.remaining()) left_over_.push_back(word);
  }

  void ReadFlagfile(const std::string& path) {
    std::ifstream file(path);
    if (!file || std::filesystem::is_directory(path))
      throw UsageError("--flagfile: cannot read " + path);
    extras_.flag_files.push_back(path);
    if (++depth_ > kMaxFlagfileDepth) throw UsageError("--flagfile: " + path + " includes itself");
    std::istringstream lines;
    try {
      lines.str(DecodeText(FlagfileBytes(file)));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("--flagfile: {}: {}", path, error.what()));
    }
    for (std::string line; std::getline(lines >> std::ws, line);) {
      if (line.starts_with('-')) Parse({line});
    }
    --depth_;
  }

  void ReadVariable(const std::string& name, bool required) {
    const char* value = std::getenv(("FLAGS_" + name).c_str());
    if (value == nullptr && required) throw UsageError("--fromenv: FLAGS_" + name + " is not set");
    if (name.ends_with("fromenv")) throw UsageError("--fromenv cannot name " + name);
    if (value != nullptr) Parse({"--" + name + "=" + value});
  }

  std::vector<FlagSpec> flags_;
  GflagsExtras extras_;
  std::vector<std::string> left_over_;
  std::set<std::string> excused_;
  int depth_ = 0;
};

}  // namespace

GflagsExtras ParseGflags(const std::vector<FlagSpec>& flags,
                         const std::vector<std::string>& words) {
  return GflagsParser(flags).Run(words);
}

std::string DescribeGflags(const std::vector<FlagSpec>& flags) {
  std::string text;
  for (const FlagSpec& flag : flags) {
    if (flag.help.empty()) continue;
    const std::string usage = flag.name + (flag.placeholder.empty() ? "" : "=" + flag.placeholder);
    text += fmt::format("  --{:<26}{}\n", usage, flag.help);
  }
  return text;
}

int32_t ParseGflagsInteger(const FlagValue& value) {
  std::string_view digits = value.text;
  const bool hex = digits.starts_with("0x") || digits.starts_with("0X");
  digits.remove_prefix(hex ? 2 : digits.starts_with('+') ? 1 : 0);
  int32_t number = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), number, hex ? 16 : 10);
  if (error == std::errc() && end == digits.data() + digits.size()) return number;
  throw UsageError(fmt::format("{} takes a 32-bit integer, not '{}'", value.flag, value.text));
}

}  // namespace clgauge::drive
