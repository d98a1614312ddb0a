#include "support/system/worker_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <system_error>
#include <thread>

namespace clgauge {
namespace {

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

}  // namespace

Channel Channel::ToParent() {
  const int descriptor = InheritedChannel();
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return Channel(descriptor);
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

WorkerProcess::WorkerProcess(const std::vector<std::string>& command, bool own_group) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot connect to a worker");
  }
  try {
    pid_ = StartProcess(command, {.channel = ends[1], .own_group = own_group});
  } catch (const std::system_error&) {
    for (const int end : ends) close(end);
    throw;
  }
  close(ends[1]);
  descriptor_ = ends[0];
}

bool WorkerProcess::HasEnded() const {
  // The child is not reaped here, so its number cannot pass to another process before the kill.
  siginfo_t info{};
  return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

bool WorkerProcess::EndsWithin(double seconds) const {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (!HasEnded()) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

ProcessEnd WorkerProcess::Stop(double grace_seconds) {
  if (pid_ == 0) return end_;
  close(descriptor_);
  EndsWithin(grace_seconds);
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  // Not even that ends a process which is stuck inside a kernel's driver.
  end_ = EndsWithin(2 * kGraceSeconds) ? AwaitProcess(pid_) : ProcessEnd{.signal = SIGKILL};
  pid_ = 0;
  return end_;
}

}  // namespace clgauge
