#include "support/job/text_file.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "support/system/usage_error.h"

namespace clgauge::drive {
namespace {

std::string WithoutByteOrderMark(std::string_view bytes) {
  const auto size = static_cast<int32_t>(bytes.size());
  int32_t mark = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, &mark, &status);
  if (encoding == nullptr) return std::string(bytes);
  std::string text;
  return icu::UnicodeString(bytes.data() + mark, size - mark, encoding).toUTF8String(text);
}

std::string WithLineFeeds(const std::string& text) {
  std::string lines;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r') {
      lines += text[i];
    } else if (text[i + 1] != '\n' && text.compare(i + 1, 2, "\r\n") != 0) {
      lines += '\n';
    }
  }
  return lines.ends_with('\n') ? lines : lines + '\n';
}

}  // namespace

std::string ReadText(const std::filesystem::path& path, uint64_t most_bytes) {
  namespace fs = std::filesystem;
  try {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (status.type() == fs::file_type::not_found) throw UsageError("no such file");
    if (error) throw UsageError(error.message());
    if (fs::is_directory(status)) throw UsageError("it is a directory, not a source file");
    if (!fs::is_regular_file(status)) throw UsageError("it is not a regular file");
    const uint64_t size = fs::file_size(path);
    if (size > most_bytes) {
      throw UsageError(fmt::format("it is too large: {} bytes, over the limit of {} MiB", size,
                                   most_bytes / kMiB));
    }
    std::string bytes(size, '\0');
    std::ifstream file(path, std::ios::binary);
    if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) {
      throw UsageError("it cannot be read: " + std::generic_category().message(errno));
    }
    return DecodeText(bytes);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

std::string DecodeText(std::string_view bytes) {
  std::string text = WithoutByteOrderMark(bytes);
  // A saved C string ends with a NUL, and a DOS editor's file with a Ctrl-Z.
  text.erase(text.find_last_not_of(std::string_view("\0\x1a", 2)) + 1);
  const auto odd = std::find_if(text.begin(), text.end(), [](unsigned char c) { return c < '\a'; });
  if (odd != text.end()) {
    throw UsageError(fmt::format(
        "line {} has the byte {:#04x}: is it a binary file, or UTF-16 with no byte-order mark?",
        1 + std::count(text.begin(), odd, '\n'), int{*odd}));
  }
  return WithLineFeeds(text);
}

std::string ValidUtf8(std::string_view bytes) {
  std::string text;
  return icu::UnicodeString::fromUTF8(bytes).toUTF8String(text);
}

}  // namespace clgauge::drive
