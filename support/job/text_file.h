// Reads a user's text file. Its bytes stay as they are, unless a byte-order mark names an encoding.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "support/system/units.h"

namespace clgauge::drive {

constexpr uint64_t kMaxSourceBytes = 16 * kMiB;

// Through DecodeText. Throws UsageError, naming the file and the cause.
std::string ReadText(const std::filesystem::path& path, uint64_t most_bytes = kMaxSourceBytes);

// With LF line ends and one at the end; in UTF-8 if there was a byte-order mark. Throws UsageError
// if the bytes are not text.
std::string DecodeText(std::string_view bytes);

// With U+FFFD for bytes that are not UTF-8, for formats that allow no others.
std::string ValidUtf8(std::string_view bytes);

}  // namespace clgauge::drive
