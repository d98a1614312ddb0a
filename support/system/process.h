// This process and the programs that it starts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clgauge {

struct ProcessEnd {
  int status = 0;  // Meaningful when `signal` is 0.
  int signal = 0;
};

// "exit status 3", or "signal 11 (Segmentation fault)".
std::string Describe(const ProcessEnd& end);

std::string OwnExecutable();

// The words as exec takes them: with a null pointer at the end.
std::vector<char*> PointersTo(const std::vector<std::string>& words);

struct ProcessBounds {
  uint64_t cpu_seconds = 0;
  unsigned wall_seconds = 0;  // For one that waits, as on a pipe that it was told to read.
  uint64_t memory_bytes = 0;
  uint64_t file_bytes = 0;
};

struct ProcessSetup {
  int output = 2;    // The descriptor that becomes its standard output.
  int errors = 2;    // And its standard error.
  int channel = -1;  // If given, the child inherits it, and finds it with InheritedChannel.
  // So that what a driver starts can be killed with it. Ctrl-C and Ctrl-Z then pass it by.
  bool own_group = false;
  std::optional<ProcessBounds> bounds;
};

// Returns the process's number. It leaves no core file, and dies with the calling thread.
int StartProcess(const std::vector<std::string>& command, const ProcessSetup& setup);
ProcessEnd AwaitProcess(int process);
// In a child, the descriptor that was its ProcessSetup::channel, or -1.
int InheritedChannel();

// Runs a program to its end. Its standard output goes to `output`, or else to our standard error.
ProcessEnd RunProcess(const std::vector<std::string>& command, std::string* output = nullptr);

// "" if it is not set.
std::string EnvironmentValue(const std::string& name);
void SetEnvironment(const std::string& name, const std::string& value);

// False under taskset, or in a container that has only some of the CPUs.
bool MayUseEveryCpu();

// Whether the dynamic loader finds a library of this name.
bool LibraryExists(const std::string& name);
// Loads a library, and gives the real path of its file; "" if it does not load.
std::string LoadLibraryFile(const std::string& name);
// Loads a library, and gives the address of one of its functions; null if either is missing.
void* LibraryFunction(const char* library, const char* function);
// The file of the loaded library that defines a function, or "".
std::string LibraryDefining(const char* function);

}  // namespace clgauge
