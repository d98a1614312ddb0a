// A file that is shared with child processes. It is in memory, so it needs no temporary folder and
// leaves nothing behind after a crash.
#pragma once

#include <string>
#include <string_view>

namespace clgauge {

class MemoryFile {
 public:
  // Throws std::system_error.
  explicit MemoryFile(std::string_view contents = "");
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  int descriptor() const { return descriptor_; }
  // Works in this process, and in children that start after the file was made.
  std::string path() const;
  // A path that also works in a process that started before the file was made.
  std::string PathForOthers() const;
  std::string Contents() const;

 private:
  int descriptor_;
};

}  // namespace clgauge
