// Reads a user's text file. The encoding is left as it is, unless a byte-order mark names one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "support/system/units.h"

namespace clgauge::drive {

constexpr uint64_t kMaxSourceBytes = 16 * kMiB;

// Reads the file and applies DecodeText. Throws UsageError, naming the file and the cause.
std::string ReadText(const std::filesystem::path& path, uint64_t most_bytes = kMaxSourceBytes);

// Converts line ends to LF and ends the text with one. Text with a byte-order mark is converted to
// UTF-8. Throws UsageError if the bytes are not text.
std::string DecodeText(std::string_view bytes);

// Replaces invalid UTF-8 with U+FFFD, for output formats that require UTF-8.
std::string ValidUtf8(std::string_view bytes);

}  // namespace clgauge::drive
