// The child process of child_process_test.cpp. It does what each message says, then echoes it.
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <string>
#include <thread>

#include "support/system/message_format.h"

namespace clgauge {
namespace {

void Obey(const std::string& order, const Channel& parent) {
  if (order == "exit") _exit(3);
  if (order == "crash") raise(SIGKILL);
  if (order == "garbage") parent.Send(42);
  if (order == "strict hang") parent.Heartbeat(TimeLimit::kStrict);
  if (order.ends_with("hang")) pause();
  if (order == "fork and exit") {
    if (fork() == 0)
      parent.Receive<std::string>();  // Holds the channel until the parent closes it.
    _exit(3);
  }
  for (int beat = 0; order == "work" && beat < 30; ++beat) {
    parent.Heartbeat(TimeLimit::kStrict);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace
}  // namespace clgauge

int main() {
  const auto parent = clgauge::Channel::ToParent();
  while (const auto order = parent.Receive<std::string>()) {
    clgauge::Obey(*order, parent);
    parent.Send(*order);
  }
}
