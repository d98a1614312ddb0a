// Runs a program, such as clang, that bad input could make run or grow without end. Its files are
// in memory, so it needs no temporary folder and leaves nothing behind.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/system/child_process.h"

namespace clgauge {

// A file in memory. Child processes that start after it was made can open it by path().
class MemoryFile {
 public:
  // Throws std::system_error.
  explicit MemoryFile(std::string_view contents = "");
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  int descriptor() const { return descriptor_; }
  std::string path() const;
  // A path that also works in a process that started before the file was made.
  std::string PathForOthers() const;
  std::string Contents() const;

 private:
  int descriptor_;
};

struct BoundedRun {
  // Running out of memory shows as kFailed or kCrashed, depending on the program.
  enum Ending { kSucceeded, kFailed, kCrashed, kOutOfTime, kTooMuchOutput };

  Ending ending = kSucceeded;
  std::string output;
  std::string errors;
};

// `wall_seconds` ends a program that uses no CPU time, such as one that is blocked on a pipe.
BoundedRun RunBounded(const std::vector<std::string>& command, const ProcessBounds& bounds,
                      double wall_seconds);

// The first of `paths` that can be run, or "".
std::string FirstProgram(const std::vector<std::string>& paths);

}  // namespace clgauge
