// Unbuffered output that notices every failed write.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace clgauge {

// Every member throws std::system_error, naming the file, when the system refuses.
class OutputFile {
 public:
  // Creates the file, or empties it.
  explicit OutputFile(const std::string& path);
  // Takes standard output for results alone. Whatever else writes there afterwards, such as a
  // driver or a kernel's printf, goes to standard error.
  static OutputFile ClaimStandardOutput();
  OutputFile(OutputFile&& other) noexcept;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  // Adds `text`. In a regular file `ending` follows it at once, and the next call writes over that
  // ending, so the file is a whole document whenever the process dies or the disk fills.
  void Append(std::string_view text, std::string_view ending = "");
  // Adds the last text.
  void Finish(std::string_view text);
  bool IsTerminal() const;

 private:
  OutputFile(int descriptor, std::string name, bool rewritable);
  bool WriteAtEnd(std::string_view text) const;

  int descriptor_;
  std::string name_;
  bool rewritable_;
  uint64_t length_ = 0;  // Without the ending.
  std::string ending_;
};

bool StandardErrorIsTerminal();

}  // namespace clgauge
