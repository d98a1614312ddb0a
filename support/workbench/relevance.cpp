#include "support/workbench/relevance.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "support/job/source_words.h"

namespace clgauge::drive {
namespace {

// A top-level part of a source. A function or a macro has a name, and matters to a kernel only if
// the kernel reaches that name. Any other part has an empty name, and always matters.
struct Piece {
  std::string name;
  std::string text;
};

std::string FirstWord(std::string_view text) {
  const std::vector<std::string_view> words = WordsIn(text);
  return words.empty() ? "" : std::string(words.front());
}

std::string WithoutComments(std::string text) {
  for (size_t at = 0; (at = text.find_first_of("/\"", at)) != std::string::npos; ++at) {
    if (text[at] == '"') {
      at = std::min(text.find_first_of("\"\n", at + 1), text.size() - 1);
      continue;
    }
    const bool is_block = text.compare(at, 2, "/*") == 0;
    if (!is_block && text.compare(at, 2, "//") != 0) continue;
    const size_t end = is_block ? text.find("*/", at + 2) : text.find('\n', at);
    const size_t length =
        end == std::string::npos ? text.size() - at : end - at + (is_block ? 2 : 0);
    text.replace(at, length, length, ' ');
  }
  return text;
}

// Returns the word before the parentheses at the end of `head`, or "" if `head` ends otherwise.
std::string FunctionName(std::string_view head) {
  size_t at = head.find_last_not_of(" \t\n");
  if (at == std::string::npos || head[at] != ')') return "";
  for (int open = 1; open > 0 && at-- > 0;) open += head[at] == ')' ? 1 : head[at] == '(' ? -1 : 0;
  const std::vector<std::string_view> words = WordsIn(head.substr(0, at));
  return words.empty() || words.back() == "__attribute__" ? "" : std::string(words.back());
}

// Splits a source into pieces. Returns none if the braces do not balance, as when each branch of an
// #if opens one.
std::vector<Piece> PiecesOf(const std::string& text) {
  std::vector<Piece> pieces;
  Piece open;
  int depth = 0;
  for (size_t at = 0; at < text.size() && depth >= 0; ++at) {
    if (text[at] == '#') {
      size_t end = text.find('\n', at);
      while (end != std::string::npos && text[end - 1] == '\\') end = text.find('\n', end + 1);
      const std::string line = text.substr(at, end - at);
      const std::vector<std::string_view> words = WordsIn(line);
      // "#ifndef X" followed by "#define X" only gives X a default, so it is not a use of X.
      const auto next = WordsIn(std::string_view(text).substr(at + line.size(), 200));
      const bool is_default = words.size() == 2 && words[0] == "ifndef" && next.size() > 1 &&
                              next[0] == "define" && next[1] == words[1];
      if (is_default || (words.size() > 1 && words[0] == "define")) {
        pieces.push_back({std::string(words[1]), line});
      } else if (depth > 0) {
        open.text += line;
      } else {
        pieces.push_back({"", line});
      }
      at += line.size() - 1;
      continue;
    }
    if (text[at] == '{' && depth++ == 0) open.name = FunctionName(open.text);
    open.text += text[at];
    const bool closes = text[at] == '}' && --depth == 0;
    if (closes || (text[at] == ';' && depth == 0)) pieces.push_back(std::exchange(open, {}));
  }
  pieces.push_back(open);
  return depth == 0 ? pieces : std::vector<Piece>{};
}

}  // namespace

std::set<std::string> WordsThatReach(const std::string& text, const std::string& kernel) {
  const std::string code = WithoutComments(text);
  std::vector<Piece> pieces = PiecesOf(code);
  const auto is_kernel = [&](const Piece& piece) { return piece.name == kernel; };
  // Use the whole text if the kernel was not found, or if token pasting could form any name.
  if (std::none_of(pieces.begin(), pieces.end(), is_kernel) ||
      code.find("##") != std::string::npos) {
    pieces = {{"", code}};
  }
  std::set<std::string> words = {kernel, ""};
  const auto absorb = [&](const Piece& piece) {
    if (!words.contains(piece.name)) return false;
    for (const std::string_view word : WordsIn(piece.text)) words.emplace(word);
    return true;
  };
  while (std::erase_if(pieces, absorb) > 0) continue;
  return words;
}

bool DefinesAlways(const std::string& text, const std::string& macro) {
  const std::string code = WithoutComments(text);
  int depth = 0;
  for (const Directive& directive : DirectivesIn(code)) {
    depth += directive.name.starts_with("if") ? 1 : directive.name == "endif" ? -1 : 0;
    if (depth == 0 && directive.name == "define" && FirstWord(directive.rest) == macro) return true;
  }
  return false;
}

}  // namespace clgauge::drive
