// The values of flags. Each parser throws a UsageError that names the flag and what it accepts.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace clgauge {

struct FlagValue {
  std::string flag;
  std::string text;

  uint64_t Count(uint64_t least, uint64_t most) const;
  // A number with an optional K, M, G or T (also KiB, KB and so on), all powers of 1024.
  uint64_t Bytes(uint64_t least, uint64_t most) const;
  // "1000,192K": whole numbers, with the same optional units.
  std::vector<uint64_t> Sizes(uint64_t least, uint64_t most) const;
  // A number with an optional "s".
  double Seconds(double least, double most) const;
  bool Truth() const;
  std::string OneOf(const std::vector<std::string>& choices) const;
  // "key=value,key=value"
  std::map<std::string, std::string> Pairs() const;
};

// For a value given as a separate word: throws if the word looks like the next flag instead.
// `is_our_flag` says whether the program has a flag with that spelling.
void RefuseFlagAsValue(const FlagValue& value, bool is_our_flag);

}  // namespace clgauge
