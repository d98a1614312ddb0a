#include "support/system/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace clgauge {
namespace {

[[noreturn]] void ThrowCannotWrite(int error, const std::string& name) {
  throw std::system_error(error, std::generic_category(), "cannot write " + name);
}

}  // namespace

OutputFile::OutputFile(int descriptor, std::string name, bool rewritable)
    : descriptor_(descriptor), name_(std::move(name)), rewritable_(rewritable) {
  struct stat status {};
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) ThrowCannotWrite(errno, name_);
  rewritable_ = rewritable_ && S_ISREG(status.st_mode);
}

OutputFile::OutputFile(const std::string& path)
    : OutputFile(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), path, true) {}

OutputFile OutputFile::ClaimStandardOutput() {
  // Not rewritable: the shell may share the file with other writers.
  OutputFile file(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "standard output", false);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return file;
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
    // Old text is covered in the same write, not left for the truncation that follows it.
    if (both.size() < ending_.size()) both.resize(ending_.size(), ' ');
  }
  if (!WriteAtEnd(both)) {
    const int error = errno;
    if (rewritable_) WriteAtEnd(ending_);  // Its space is already ours.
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

bool StandardErrorIsTerminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace clgauge
