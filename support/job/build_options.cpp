#include "support/job/build_options.h"

#include <cstdint>

namespace clgauge::drive {

std::vector<std::string> OptionWords(const std::string& build_options) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (const char c : build_options) {
    if (c == '"') {
      quoted = !quoted;
    } else if (quoted || static_cast<uint8_t>(c) > ' ') {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::vector<std::string> OptionValues(const std::string& build_options, std::string_view option) {
  const std::vector<std::string> words = OptionWords(build_options);
  std::vector<std::string> values;
  for (size_t i = 0; i < words.size(); ++i) {
    if (!words[i].starts_with(option)) continue;
    const bool separate = words[i] == option && i + 1 < words.size();
    values.push_back(separate ? words[++i] : words[i].substr(option.size()));
  }
  return values;
}

}  // namespace clgauge::drive
