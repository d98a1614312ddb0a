#include "support/opencl/driver_cache.h"

#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>
#include <vector>

namespace clgauge {
namespace {

// For coarse timestamps, and a file server's clock.
constexpr std::chrono::minutes kFileClockSlack(1);

std::filesystem::path PoclCacheFolder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  if (auto given = variable("POCL_CACHE_DIR"); !given.empty()) return given;
  if (auto caches = variable("XDG_CACHE_HOME"); !caches.empty()) return caches / "pocl/kcache";
  if (auto home = variable("HOME"); !home.empty()) return home / ".cache/pocl/kcache";
  return "/tmp/pocl/kcache";
}

// Errors are ignored: there may be no such cache, and other processes may be changing it.
std::vector<std::filesystem::path> ChangedSince(const std::filesystem::path& folder,
                                                std::filesystem::file_time_type time) {
  std::vector<std::filesystem::path> changed;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    if (entry->last_write_time(error) >= time) changed.push_back(entry->path());
  }
  return changed;
}

bool FileHolds(const std::filesystem::path& file, const std::string& word) {
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  return contents.view().find(word) != std::string_view::npos;
}

}  // namespace

BuildSalt::BuildSalt() : made_(std::filesystem::file_time_type::clock::now() - kFileClockSlack) {
  std::random_device random;
  word_ = fmt::format("cold{:08x}{:08x}", random(), random());
}

BuildSalt::~BuildSalt() {
  // A program has the folder XX/HASH, and its bitcode names its kernels in plain text.
  for (const std::filesystem::path& group : ChangedSince(PoclCacheFolder(), made_)) {
    for (const std::filesystem::path& program : ChangedSince(group, made_)) {
      if (!FileHolds(program / "program.bc", word_)) continue;
      std::error_code ignored;
      std::filesystem::remove_all(program, ignored);
    }
  }
}

}  // namespace clgauge
