#include "support/system/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <system_error>
#include <utility>

namespace clgauge {
namespace {

constexpr int kMostLinks = 40;

// The descriptor that now refers to the program's original standard output.
int results_descriptor = STDOUT_FILENO;

[[noreturn]] void ThrowCannotWrite(int error, const std::string& name) {
  throw std::system_error(error, std::generic_category(), "cannot write " + name);
}

// The descriptor that a path such as /dev/stderr or /dev/fd/3 leads to. Returns -1 for a descriptor
// that the program did not inherit, since that number may by now be one of our own files.
std::optional<int> DescriptorNamedBy(std::filesystem::path path) {
  std::error_code error;
  for (int link = 0; link < kMostLinks && !error; ++link) {
    const auto folder = std::filesystem::absolute(path, error).parent_path();
    if (std::filesystem::equivalent(folder, "/proc/self/fd", error)) {
      const std::string name = path.filename();
      int number = -1;
      std::from_chars(name.data(), name.data() + name.size(), number);
      if (number == STDOUT_FILENO) return results_descriptor;
      return fcntl(number, F_GETFD) == 0 ? number : -1;
    }
    path = folder / std::filesystem::read_symlink(path, error);
  }
  return std::nullopt;
}

std::optional<struct stat> StatusOf(const std::string& path) {
  struct stat status {};
  const std::optional<int> descriptor = DescriptorNamedBy(path);
  if (descriptor) return fstat(*descriptor, &status) == 0 ? std::optional(status) : std::nullopt;
  // "new/../k.cl" will be k.cl once the folder "new" has been made, so try the normalised path too.
  std::error_code error;
  const bool found = stat(path.c_str(), &status) == 0 ||
                     stat(std::filesystem::weakly_canonical(path, error).c_str(), &status) == 0;
  return found ? std::optional(status) : std::nullopt;
}

// The descriptor of the open stream that `path` refers to, if any. Opening such a file again would
// empty it, and give it two writers that overwrite each other.
std::optional<int> StreamAt(const std::string& path) {
  if (const std::optional<int> named = DescriptorNamedBy(path)) return named;
  if (!IsRegularFile(path)) return std::nullopt;
  if (AreSameFile(path, kStandardOutputPath)) return results_descriptor;
  return AreSameFile(path, "/dev/stderr") ? std::optional(STDERR_FILENO) : std::nullopt;
}

int Duplicate(int descriptor) { return fcntl(descriptor, F_DUPFD_CLOEXEC, 3); }

int OpenForWriting(const std::string& path) {
  const std::optional<int> stream = StreamAt(path);
  return stream ? Duplicate(*stream) : open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
}

}  // namespace

OutputFile::OutputFile(int descriptor, std::string name)
    : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor_ < 0) ThrowCannotWrite(errno, name_);
}

OutputFile::OutputFile(const std::string& path) : OutputFile(OpenForWriting(path), path) {
  // A stream is not rewritable: the shell may share its file with other writers.
  rewritable_ = IsRegularFile(path) && !StreamAt(path);
  if (!rewritable_) return;
  // Only EWOULDBLOCK means that the file is locked. On a file system without locks, write without
  // one.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    ThrowCannotWrite(EBUSY, path + ", which another run is writing");
  }
  if (ftruncate(descriptor_, 0) != 0) ThrowCannotWrite(errno, name_);
}

OutputFile OutputFile::ClaimStandardOutput() {
  if (results_descriptor == STDOUT_FILENO) {
    results_descriptor = Duplicate(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
  }
  return {Duplicate(results_descriptor), "standard output"};
}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      name_(std::move(other.name_)),
      rewritable_(other.rewritable_),
      length_(other.length_),
      ending_(std::move(other.ending_)) {}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool OutputFile::WriteAtEnd(std::string_view text) const {
  auto offset = static_cast<off_t>(length_);
  while (!text.empty()) {
    const ssize_t written = rewritable_ ? pwrite(descriptor_, text.data(), text.size(), offset)
                                        : write(descriptor_, text.data(), text.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    text.remove_prefix(written);
    offset += written;
  }
  return !rewritable_ || ftruncate(descriptor_, offset) == 0;
}

void OutputFile::Append(std::string_view text, std::string_view ending) {
  std::string both(text);
  if (rewritable_) {
    both += ending;
    // Pad with spaces to overwrite all of the old ending in this one write, instead of relying on
    // the truncation that follows.
    if (both.size() < ending_.size()) both.resize(ending_.size(), ' ');
  }
  if (!WriteAtEnd(both)) {
    const int error = errno;
    // Restore the old ending, whose space is already allocated.
    if (rewritable_) WriteAtEnd(ending_);
    ThrowCannotWrite(error, name_);
  }
  length_ += text.size();
  ending_ = ending;
}

void OutputFile::Finish(std::string_view text) {
  Append(text);
  // Network file systems report a full disk only here.
  if (close(std::exchange(descriptor_, -1)) != 0) ThrowCannotWrite(errno, name_);
}

bool OutputFile::IsTerminal() const { return isatty(descriptor_) != 0; }

void PrepareStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // open() takes the lowest free number, which is `stream`. Standard output is opened read-only,
    // so that writing results to it still fails.
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool StandardErrorIsTerminal() { return isatty(STDERR_FILENO) != 0; }

bool AreSameFile(const std::string& a, const std::string& b) {
  const auto first = StatusOf(a);
  const auto second = StatusOf(b);
  return first && second && first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

bool IsRegularFile(const std::string& path) {
  const auto status = StatusOf(path);
  return status && S_ISREG(status->st_mode);
}

bool IsStream(const std::string& path) {
  const auto status = StatusOf(path);
  return DescriptorNamedBy(path) ||
         (status && !S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode));
}

bool FileContains(const std::string& path, std::string_view text) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.view().find(text) != std::string_view::npos;
}

bool CanWriteFile(const std::string& path) {
  std::error_code error;
  if (std::filesystem::exists(path, error))
    return IsRegularFile(path) && access(path.c_str(), W_OK) == 0;
  return access(std::filesystem::absolute(path, error).parent_path().c_str(), W_OK | X_OK) == 0;
}

bool CanWriteIn(const std::string& folder) {
  std::error_code error;
  std::filesystem::path nearest = std::filesystem::absolute(folder, error);
  while (nearest.has_relative_path() && !std::filesystem::exists(nearest, error)) {
    nearest = nearest.parent_path();
  }
  // Really try it, since permissions say nothing about quotas, or about what root may do on a file
  // server.
  std::string trial = nearest / ".clgauge-XXXXXX";
  return mkdtemp(trial.data()) != nullptr && rmdir(trial.c_str()) == 0;
}

std::string PrivateTemporaryFolder(const std::string& name) {
  std::error_code error;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(error);
  if (error) return "";
  const std::string folder = parent / (name + "-" + std::to_string(geteuid()));
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  const bool ours = lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                    status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  return ours ? folder : "";
}

}  // namespace clgauge
