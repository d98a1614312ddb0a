#include "support/system/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string_view>
#include <system_error>

namespace clgauge {
namespace {

// The channel keeps its number, which this variable tells the child. Any fixed number might be
// above `ulimit -n`, or be one that the user's shell has opened, as for --srcs=/dev/fd/63.
constexpr const char* kChannelVariable = "CLGAUGE_CHANNEL";

std::vector<std::string> EnvironmentWithChannel(int channel) {
  const std::string prefix = fmt::format("{}=", kChannelVariable);
  std::vector<std::string> entries = {prefix + std::to_string(channel)};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with(prefix)) entries.emplace_back(*entry);
  }
  return entries;
}

}  // namespace

std::vector<char*> PointersTo(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = const_cast<char*>(words[i].c_str());
  return pointers;
}

std::string Describe(const ProcessEnd& end) {
  if (end.signal == 0) return fmt::format("exit status {}", end.status);
  return fmt::format("signal {} ({})", end.signal, strsignal(end.signal));
}

std::string OwnExecutable() { return std::filesystem::read_symlink("/proc/self/exe"); }

int StartProcess(const std::vector<std::string>& command, const ProcessSetup& setup) {
  const std::vector<std::string> environment = EnvironmentWithChannel(setup.channel);
  const std::vector<char*> argv = PointersTo(command);
  const std::vector<char*> envp = PointersTo(environment);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child > 0) return child;

  // Until exec, only async-signal-safe calls are allowed.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (setup.own_group) {
    setpgid(0, 0);
    std::signal(SIGTTOU, SIG_IGN);  // That puts it in a terminal's background, from where it logs.
  }
  const auto bound = [](auto resource, rlim_t most) {
    const rlimit limit{most, most};
    setrlimit(resource, &limit);
  };
  bound(RLIMIT_CORE, 0);
  if (setup.bounds) {
    bound(RLIMIT_CPU, setup.bounds->cpu_seconds);
    bound(RLIMIT_DATA, setup.bounds->memory_bytes);
    bound(RLIMIT_FSIZE, setup.bounds->file_bytes);
    std::signal(SIGXFSZ, SIG_DFL);
    alarm(setup.bounds->wall_seconds);
  }
  const bool connected = setup.channel < 0 || fcntl(setup.channel, F_SETFD, 0) == 0;
  if (getppid() == parent && connected && dup2(setup.output, STDOUT_FILENO) >= 0 &&
      dup2(setup.errors, STDERR_FILENO) >= 0) {
    execve(argv[0], argv.data(), envp.data());
  }
  _exit(127);
}

ProcessEnd AwaitProcess(int process) {
  int status = 0;
  while (waitpid(process, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "waitpid");
  }
  if (WIFSIGNALED(status)) return {.signal = WTERMSIG(status)};
  return {.status = WEXITSTATUS(status)};
}

int InheritedChannel() {
  const std::string number = EnvironmentValue(kChannelVariable);
  int channel = -1;
  std::from_chars(number.data(), number.data() + number.size(), channel);
  return channel;
}

ProcessEnd RunProcess(const std::vector<std::string>& command, std::string* output) {
  if (output == nullptr) return AwaitProcess(StartProcess(command, {}));
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot create a pipe");
  }
  const int child = StartProcess(command, {.output = ends[1]});
  close(ends[1]);
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(ends[0], block.data(), block.size())) > 0;) {
    output->append(block.data(), size);
  }
  close(ends[0]);
  return AwaitProcess(child);
}

std::string EnvironmentValue(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

void SetEnvironment(const std::string& name, const std::string& value) {
  setenv(name.c_str(), value.c_str(), 1);
}

bool MayUseEveryCpu() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
         CPU_COUNT(&allowed) == sysconf(_SC_NPROCESSORS_ONLN);
}

bool LibraryExists(const std::string& name) { return !LoadLibraryFile(name).empty(); }

std::string LoadLibraryFile(const std::string& name) {
  // Never closed: driver libraries do not expect to be unloaded.
  void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  link_map* loaded = nullptr;
  if (library == nullptr || dlinfo(library, RTLD_DI_LINKMAP, &loaded) != 0) return "";
  std::error_code error;
  return std::filesystem::canonical(loaded->l_name, error);
}

void* LibraryFunction(const char* library, const char* function) {
  void* loaded = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
  return loaded == nullptr ? nullptr : dlsym(loaded, function);
}

std::string LibraryDefining(const char* function) {
  Dl_info found{};
  return dladdr(dlsym(RTLD_DEFAULT, function), &found) != 0 ? found.dli_fname : "";
}

}  // namespace clgauge
