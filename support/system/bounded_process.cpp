#include "support/system/bounded_process.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <fstream>
#include <sstream>
#include <system_error>

#include "support/system/file.h"

namespace clgauge {

MemoryFile::MemoryFile(std::string_view contents) : descriptor_(memfd_create("clgauge", 0)) {
  if (descriptor_ >= 0 &&
      write(descriptor_, contents.data(), contents.size()) == std::ssize(contents))
    return;
  const int error = errno;
  close(descriptor_);
  throw std::system_error(error, std::generic_category(), "cannot make a file in memory");
}

MemoryFile::~MemoryFile() {
  // Free the memory now: a child that inherited the descriptor would keep it allocated.
  [[maybe_unused]] const int status = ftruncate(descriptor_, 0);
  close(descriptor_);
}

std::string MemoryFile::path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

std::string MemoryFile::PathForOthers() const {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor_);
}

std::string MemoryFile::Contents() const {
  std::ostringstream contents;
  contents << std::ifstream(path(), std::ios::binary).rdbuf();
  return contents.str();
}

BoundedRun RunBounded(const std::vector<std::string>& command, const ProcessBounds& bounds,
                      double wall_seconds) {
  const MemoryFile output;
  const MemoryFile errors;
  ChildProcess child;
  child.Start(command, {.output = &output, .errors = &errors, .bounds = bounds});
  const ProcessEnd end = child.Wait({.relaxed_seconds = wall_seconds});
  BoundedRun run{.output = output.Contents(), .errors = errors.Contents()};
  if (run.output.size() >= bounds.file_bytes || run.errors.size() >= bounds.file_bytes) {
    run.ending = BoundedRun::kTooMuchOutput;
  } else if (end.signal == SIGKILL) {  // From either time limit.
    run.ending = BoundedRun::kOutOfTime;
  } else if (end.signal != 0) {
    run.ending = BoundedRun::kCrashed;
  } else if (end.status != 0) {
    run.ending = BoundedRun::kFailed;
  }
  return run;
}

std::string FirstProgram(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (IsRegularFile(path) && access(path.c_str(), X_OK) == 0) return path;
  }
  return "";
}

}  // namespace clgauge
