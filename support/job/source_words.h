// Glances at a source's text, for what is needed before a compiler has run, or without one.
// Comments and #if are not heeded, so these find too much rather than too little.
#pragma once

#include <string_view>
#include <vector>

namespace clgauge::drive {

struct Directive {
  std::string_view name;  // "include"
  std::string_view rest;  // From the next word to the end of the line, and of its continuations.
};

std::vector<Directive> DirectivesIn(std::string_view text);

// The identifiers and the numbers, in order.
std::vector<std::string_view> WordsIn(std::string_view text);

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }

}  // namespace clgauge::drive
