#include "support/system/cpu_usage.h"

#include <sys/resource.h>

#include <ctime>
#include <filesystem>
#include <string>

namespace clgauge {

namespace {

// Linux adds a running thread's time to the process's total only at each timer tick, or when that
// thread's own clock is read. The threads of Intel's runtime keep running after a launch, so the
// total would lag by milliseconds.
void BringThreadTimesUpToDate() {
  std::error_code error;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", error)) {
    constexpr unsigned kThreadClockKind = 6;  // As pthread_getcpuclockid builds a clock's number.
    const auto id = static_cast<unsigned>(std::stoi(thread.path().filename()));
    timespec time{};
    clock_gettime(static_cast<clockid_t>(~id << 3 | kThreadClockKind), &time);
  }
}

}  // namespace

CpuUsage CpuUsageSoFar() {
  BringThreadTimesUpToDate();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto seconds = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return {seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_nivcsw};
}

}  // namespace clgauge
