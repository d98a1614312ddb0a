#include "support/job/source_file.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <set>
#include <string_view>
#include <utility>

#include "support/job/build_options.h"
#include "support/job/source_words.h"
#include "support/job/text_file.h"
#include "support/system/usage_error.h"

namespace clgauge::drive {
namespace {

namespace fs = std::filesystem;

// Whether a raw string holds a program, judging by the text before it on its line: either nothing,
// or something like `const char* k =`.
bool IntroducesProgram(std::string_view before) {
  const size_t last = before.find_last_not_of(" \t");
  return last == std::string_view::npos ||
         ((before[last] == '=' || before[last] == '(' || before[last] == '{') &&
          before.find_first_of("/\"#") == std::string_view::npos);
}

SourceText Read(const std::string& path) {
  const std::string decoded = ReadText(path);
  SourceText file{path, WithoutRawStrings(decoded)};
  std::error_code error;
  file.is_as_saved = file.text == decoded && decoded.size() == fs::file_size(path, error);
  return file;
}

class HeaderSearch {
 public:
  explicit HeaderSearch(SourceFile& source) : source_(source) {}

  void Run(const std::string& build_options) {
    ReadDirectives(source_);
    for (const std::string& name : OptionValues(build_options, "-include")) Add(".", name);
    size_t next_listed = 0;
    size_t next_searched = 0;
    for (bool is_first = true; is_first || next_listed < headers_.size();) {
      while (next_listed < headers_.size()) ReadDirectives(headers_[next_listed++]);
      if (!source_.computes_includes) break;
      if (std::exchange(is_first, false))
        AddEveryName(source_.path, build_options + " " + source_.text);
      for (; next_searched < next_listed; ++next_searched) {
        AddEveryName(headers_[next_searched].path, headers_[next_searched].text);
      }
    }
    source_.headers.assign(headers_.begin(), headers_.end());
  }

 private:
  void ReadDirectives(SourceText& file) {
    for (const Directive& directive : DirectivesIn(file.text)) {
      if (directive.name != "include") continue;
      source_.has_includes = true;
      const std::string_view rest = directive.rest;
      const size_t end = rest.find_first_of("\">", 1);
      if (end == std::string_view::npos || (rest[0] != '"' && rest[0] != '<')) {
        source_.computes_includes = true;
        continue;
      }
      const auto first = file.text.begin() + (rest.data() - file.text.data()) + 1;
      const auto last = first + static_cast<ptrdiff_t>(end - 1);
      if (std::find(first, last, '\\') != last) {  // Accept Windows path separators.
        std::replace(first, last, '\\', '/');
        file.is_as_saved = false;
      }
      Add(fs::path(file.path).parent_path(), {first, last});
    }
  }

  // When a macro names an include, treat every word with a file extension as a possible header.
  void AddEveryName(const fs::path& from, const std::string& text) {
    constexpr std::string_view kBreaks = " \t\n\"<>=(),;\\";
    for (size_t end = 0, at = 0;
         (at = text.find_first_not_of(kBreaks, end)) != std::string::npos;) {
      end = text.find_first_of(kBreaks, at);
      const std::string word = text.substr(at, end - at);
      if (fs::path(word).has_extension() && !IsDigit(word[0])) Add(from.parent_path(), word);
    }
  }

  void Add(const fs::path& beside, const std::string& name) {
    std::vector<fs::path> folders = {beside};
    folders.insert(folders.end(), source_.include_folders.begin(), source_.include_folders.end());
    for (const fs::path& folder : folders) {
      std::error_code error;
      const fs::path path = folder == "." ? fs::path(name) : folder / name;
      if (!fs::is_regular_file(path, error) || !seen_.insert(fs::canonical(path, error)).second)
        continue;
      try {
        headers_.push_back(Read(path));
      } catch (const UsageError&) {
        headers_.push_back({path});  // If it is really included, the compiler will object.
      }
    }
  }

  SourceFile& source_;
  std::deque<SourceText> headers_;
  std::set<fs::path> seen_;
};

}  // namespace

SourceFile ReadSource(const std::string& path, const std::string& build_options) {
  SourceFile source{Read(path)};
  if (source.text.find_first_not_of(" \t\n") == std::string::npos)
    throw UsageError(path + ": it is empty");
  const fs::path beside = fs::path(path).parent_path();
  source.include_folders = OptionValues(build_options, "-I");
  source.include_folders.insert(source.include_folders.begin(), beside.empty() ? "." : beside);
  source.include_folders.emplace_back(".");  // Drivers search the current folder too.
  HeaderSearch(source).Run(build_options);
  return source;
}

std::string WithoutRawStrings(std::string text) {
  constexpr size_t kMaxDelimiter = 16;
  const auto blank = [&](size_t first, size_t end) {
    text.replace(first, end - first, end - first, ' ');
  };
  for (size_t at = 0; (at = text.find("R\"", at)) != std::string::npos;) {
    const size_t line = text.rfind('\n', at) + 1;
    const size_t length =
        std::string_view(text).substr(at + 2, kMaxDelimiter + 1).find_first_of("(\"\n ");
    const size_t open = at + 2 + length;
    if (length == std::string::npos || text[open] != '(' ||
        !IntroducesProgram(std::string_view(text).substr(line, at - line))) {
      at = text.find('\n', at);
      continue;
    }
    const size_t close = text.find(")" + text.substr(at + 2, length) + "\"", open);
    if (close == std::string::npos) break;
    at = std::min(text.find_first_not_of(" )};,", close + length + 2), text.size());
    blank(line, open + 1);
    blank(close, at);
  }
  return text;
}

}  // namespace clgauge::drive
