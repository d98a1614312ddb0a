#include "bench/global_write/written_array.h"

#include <algorithm>
#include <string>
#include <utility>

namespace clgauge {
namespace {

// Returns the build option under which a program-scope array of `bytes` works. Throws as
// Session::Require does if there is none.
std::string RequireArray(Session& session, uint64_t bytes) {
  const Device& device = session.device();
  const size_t largest = device.version_number >= 200
                             ? device.Query<size_t>(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE).value_or(0)
                             : 0;
  Feature feature{.name = fmt::format("program-scope array of {}", FormatBytes(bytes)),
                  .advertised = bytes <= largest,
                  .expected = [](const ProbeWords& in) { return in; },
                  .kernels = {"store", "load"}};
  // OpenCL C 3.0 has program-scope variables only where the device advertises them. Do not try it
  // elsewhere, since some compilers print their errors.
  std::vector<std::string> standards;
  if (largest > 0 && ListsLanguage(device, 300)) standards.emplace_back("-cl-std=CL3.0");
  // Mesa aborts if asked for a language version that it does not list. NVIDIA builds OpenCL C 2.0
  // without listing it.
  if (device.version_number < 300 || ListsLanguage(device, 200) || device.nvidia_capability > 0) {
    standards.emplace_back("-cl-std=CL2.0");
  }
  for (const std::string& standard : standards) {
    ProgramSpec& way = feature.ways.emplace_back(ArrayProgram({"uint"}));
    way.defines.insert(way.defines.end(), {{"ARRAY_BYTES", bytes}, {"TRY_ARRAY", 1}});
    way.options = standard;
  }
  return feature.ways[session.Require(feature)].options;
}

}  // namespace

WrittenArray::WrittenArray(Session& session, const Element& element, uint64_t bytes,
                           Storage storage)
    : session_(session),
      element_(element),
      named_bytes_(bytes),
      groups_(DivideUp(bytes, kWindow * element.Bytes())),
      bytes_(groups_ * kWindow * element.Bytes()),
      seed_(session.Random<uint32_t>(1, 0, UINT32_MAX).front()),
      program_(ArrayProgram(element)) {
  const bool in_program = storage == Storage::kProgramScope;
  session.RequireType(element.scalar);
  session.RequireGroup(kWindow, 0);
  session.memory().Require({.device = (in_program ? 2 : 1) * bytes_, .largest_buffer = bytes_});
  if (!in_program) return;
  array_lease_ = session.memory().Take({.device = bytes_});
  program_.options = RequireArray(session, RoundUp(bytes, kWidestWindow));
  program_.defines.emplace_back("ARRAY_BYTES", bytes_);
}

std::function<void()> WrittenArray::Collector(const OutputPtr& copy) const {
  const cl::Kernel kernel = session_.Kernel(program_, "collect");
  const uint64_t words_in_window = kWindow * element_.Bytes() / sizeof(uint32_t);
  const size_t group_size = session_.GroupSize(kernel, std::min<uint64_t>(words_in_window, 256));
  Pass pass(kernel, bytes_ / sizeof(uint32_t) / group_size, group_size, copy->buffer());
  pass.Pace(session_);
  std::function<void()> collect = [this, pass]() mutable {
    Events events;
    pass.Enqueue(session_.queue(), events);
    Await(events);
  };
  collect();
  return collect;
}

Workload Collecting(Workload workload, std::function<void(Check)> step) {
  workload.check = [step = std::move(step), then = workload.check](Check check) {
    step(check);
    then(check);
  };
  Await(workload.launch());
  workload.check(Check::kChecksum);
  workload.needs_warm_up = false;
  return workload;
}

}  // namespace clgauge
