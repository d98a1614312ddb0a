#include "support/system/worker_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <system_error>
#include <thread>

namespace clgauge {
namespace {

constexpr int kChannelDescriptor = 3;
// More than any real message: a larger length means that the sender's memory is corrupt.
constexpr uint64_t kMaxMessageBytes = uint64_t{1} << 30;

template <typename Byte, typename Transfer>
bool TransferAll(Byte* bytes, size_t size, const Transfer& transfer) {
  while (size > 0) {
    const ssize_t done = transfer(bytes, size);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    bytes += done;
    size -= done;
  }
  return true;
}

// Runs between fork and exec, where only async-signal-safe calls are allowed.
[[noreturn]] void BecomeWorker(pid_t parent, int descriptor, char* const* argv) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpgid(0, 0);                  // So that a driver's own children can be killed with it.
  std::signal(SIGTTOU, SIG_IGN);  // That puts it in a terminal's background, from where it logs.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  if (getppid() == parent && dup2(descriptor, kChannelDescriptor) >= 0 &&
      fcntl(kChannelDescriptor, F_SETFD, 0) == 0) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execv(argv[0], argv);
  }
  _exit(127);
}

}  // namespace

Channel Channel::ToParent() {
  fcntl(kChannelDescriptor, F_SETFD, FD_CLOEXEC);
  return Channel(kChannelDescriptor);
}

bool Channel::Send(const std::string& message) const {
  const auto put = [&](const char* bytes, size_t size) {
    return send(descriptor_, bytes, size, MSG_NOSIGNAL);
  };
  const uint64_t size = message.size();
  return TransferAll(reinterpret_cast<const char*>(&size), sizeof size, put) &&
         TransferAll(message.data(), size, put);
}

std::optional<std::string> Channel::Receive() const {
  const auto get = [&](char* bytes, size_t size) { return recv(descriptor_, bytes, size, 0); };
  uint64_t size = 0;
  if (!TransferAll(reinterpret_cast<char*>(&size), sizeof size, get) || size > kMaxMessageBytes) {
    return std::nullopt;
  }
  std::string message(size, '\0');
  if (!TransferAll(message.data(), size, get)) return std::nullopt;
  return message;
}

bool Channel::Wait(double seconds) const {
  pollfd request{.fd = descriptor_, .events = POLLIN, .revents = 0};
  return poll(&request, 1, static_cast<int>(seconds * 1000)) > 0;
}

WorkerProcess::WorkerProcess(const std::vector<std::string>& command) {
  std::vector<char*> argv(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) argv[i] = const_cast<char*>(command[i].c_str());
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot connect to a worker");
  }
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ == 0) BecomeWorker(parent, ends[1], argv.data());
  const int error = errno;
  close(ends[1]);
  descriptor_ = ends[0];
  if (pid_ < 0) {
    close(descriptor_);
    throw std::system_error(error, std::generic_category(), "cannot start a worker");
  }
}

ProcessEnd WorkerProcess::Stop(double grace_seconds) {
  if (pid_ == 0) return end_;
  close(descriptor_);
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::duration<double>(grace_seconds);
  // The child is not reaped before the kill, so its number cannot have passed to another process.
  for (siginfo_t info{}; std::chrono::steady_clock::now() < deadline;) {
    if (waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
  pid_ = 0;
  end_ = WIFSIGNALED(status) ? ProcessEnd{.signal = WTERMSIG(status)}
                             : ProcessEnd{.status = WEXITSTATUS(status)};
  return end_;
}

}  // namespace clgauge
