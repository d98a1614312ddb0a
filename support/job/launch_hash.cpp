#include "support/job/launch_hash.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>

#include "support/job/argument.h"
#include "support/system/units.h"
#include "support/system/usage_error.h"

namespace clgauge::drive {
namespace {

uint64_t Absorb(uint64_t hash, std::string_view bytes) {
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
    hash = Scramble(hash + word);
  }
  return Scramble(hash + bytes.size());
}

}  // namespace

uint64_t HashOfFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(64 * kKiB, '\0');
  uint64_t hash = 0;
  while (file.read(block.data(), std::ssize(block)) || file.gcount() > 0) {
    hash = Absorb(hash, std::string_view(block).substr(0, file.gcount()));
  }
  if (!file.eof()) throw UsageError(fmt::format("cannot read {}", path));
  return hash;
}

uint64_t HashOfLaunch(LaunchSpec launch, uint64_t seed) {
  bool is_random = false;
  for (ArgSpec& spec : launch.args) {
    if (!spec.fill) continue;
    const Fill::Kind kind = spec.fill->kind;
    is_random |= kind == Fill::kRandom || kind == Fill::kRange || kind == Fill::kOneOf;
    if (kind == Fill::kFile) spec.fill->path = fmt::to_string(HashOfFile(spec.fill->path));
  }
  return Absorb(is_random ? seed : 0, FormatFlags(launch));
}

LaunchHashes HashesOfWholeLaunch(const LaunchSpec& launch, const LaunchSpec& given, uint64_t seed) {
  const auto hash = [&](bool is_exact) {
    LaunchSpec hashed = launch;
    for (ArgSpec& spec : hashed.args) {
      if (!is_exact && given.Spec(spec.name).length.empty()) spec.length.clear();
      spec.name.clear();
    }
    return HashOfLaunch(std::move(hashed), is_exact ? seed : 0);
  };
  return {.launch = hash(true), .problem = hash(false)};
}

}  // namespace clgauge::drive
