// Timers that lie, and devices of a chosen speed.
//   TIMER=how      durations:FACTOR, timestamps:FACTOR, ticks:NS, constant:NS, zero, backwards,
//                  missing, or no_queue (a profiling queue is refused).
//   SHORTER_THAN_NS=N  Only the times of shorter commands are struck.
//   SLOWDOWN=N     Each launch takes N times as long as it really does.
//   STEP_NS=N      Or each takes N ns a work-item, times its `trips` argument if it has one.
//   CACHES=A,B     And each hop of a chase takes 4 times as long for each of those sizes that its
//                  ring exceeds, at 64 bytes a node.
//   RAMP_NS=N      And three times that, until the device has been busy for N ns. A pause of over
//                  20 ms, such as each build takes then, starts it again.
//   HOT=N          Or N times that, from the moment that FROM gives.
//   HOT_AFTER_NS=N And not before N ns have passed since the first launch.
//   PARALLEL_QUEUES=1  A launch waits only for those of its own queue.
//   SUBMIT_NS=N    Enqueueing takes N ns, which a launch into an idle queue is charged.
//   COMPILE_NS=N   A kernel's first launch of each size is enqueued N ns late, as when a driver
//                  compiles it then.
//   ROUND_TRIP_NS=N  A wait for events returns this late.
//   CHARGED=1      A launch's event ends that late too.
//   WATCHDOG_NS=N  Longer launches are logged.
//   SPELL_NS=N     For N ns from the first long launch after FROM, kernels that fill a core take
//                  twice as long, as when two virtual CPUs are put on one core.
//   SIMULATED_TIME=1  With this library in LD_PRELOAD too, the steady clock advances only by those
//                  times and no thread is ever preempted, so that a busy machine cannot disturb
//                  them. Nothing sleeps.
// neighbour.h adds another process to such a device.
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <map>
#include <mutex>
#include <set>
#include <sstream>
#include <thread>

#include "test/faulty_driver/layer.h"
#include "test/faulty_driver/neighbour.h"

namespace clgauge::faulty {
namespace clocks {

constexpr uint64_t kNsInSecond = 1'000'000'000;
constexpr uint64_t kLaunchCostNs = 5000;
constexpr uint64_t kUnprofiledLaunchNs = 1000;  // Assumed, where the queue tells no times.
constexpr uint64_t kCoolingPauseNs = 20'000'000;

struct Span {
  cl_ulong start = 0;
  cl_ulong end = 0;
  cl_ulong queued = 0;
};

Table below;
std::atomic<uint64_t> simulated_now = kNsInSecond;
std::mutex mutex;
std::map<cl_event, Span> paced;  // These events are kept for ever, so no address is reused.
std::map<cl_kernel, cl_uint> trips;
std::map<cl_command_queue, cl_ulong> queue_ends;
std::set<std::pair<std::string, size_t>> compiled;  // By kernel and global size.
uint64_t ring_bytes = 0;                            // Of the ring that was linked last.
Span busy;  // Since the last long pause, and until the last launch ends.

uint64_t Now(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kNsInSecond + time.tv_nsec;
}

void Spend(uint64_t nanoseconds) {
  if (Setting("SIMULATED_TIME").empty()) {
    std::this_thread::sleep_for(std::chrono::nanoseconds(nanoseconds));
  }
  simulated_now += nanoseconds;
}

Span RealSpan(cl_event event) {
  Span span;
  below.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof span.start, &span.start,
                                nullptr);
  below.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof span.end, &span.end,
                                nullptr);
  return span;
}

cl_uint CostOfHop() {
  cl_uint cost = 1;
  std::istringstream sizes(Setting("CACHES"));
  for (std::string size; std::getline(sizes, size, ',');)
    cost *= ring_bytes > std::stoull(size) ? 4 : 1;
  return cost;
}

cl_int SetArgument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  static const std::map<std::string, cl_uint> kTripsArguments = {
      {"spin", 1}, {"saturate", 1}, {"chains", 6}, {"stay_busy", 4}};
  const auto known = kTripsArguments.find(NameOf(kernel));
  const std::lock_guard lock(mutex);
  if (!Setting("CACHES").empty() && index == 3 &&
      (NameOf(kernel) == "link_ring" || NameOf(kernel) == "chase")) {
    const cl_uint count = *static_cast<const cl_uint*>(value);
    if (NameOf(kernel) == "link_ring") ring_bytes = 64 * uint64_t{count};
    trips[kernel] = NameOf(kernel) == "chase" ? count * CostOfHop() : 1;
  } else if (known == kTripsArguments.end()) {
    trips[kernel] = NameOf(kernel) == "chase" ? std::max(trips[kernel], 1U) : 1;
  } else if (index == known->second) {
    std::memcpy(&trips[kernel], value, sizeof(cl_uint));
  }
  return below.clSetKernelArg(kernel, index, size, value);
}

void CatchUp(uint64_t time) {
  if (const uint64_t now = Now(CLOCK_MONOTONIC); now < time) Spend(time - now);
}

bool IsInSpell(cl_kernel kernel, uint64_t start, double nanoseconds) {
  constexpr double kLongLaunchNs = 3e6;
  static uint64_t spell_end = 0;
  if (NameOf(kernel) == "spin") return false;  // It waits for its own results, and fills no core.
  if (spell_end == 0 && Armed() && nanoseconds > kLongLaunchNs) {
    spell_end = start + static_cast<uint64_t>(Number("SPELL_NS", 0));
  }
  return start < spell_end;
}

// Gives a launch its place on the imagined device. Only with SUBMIT_NS does the host run ahead.
Span Schedule(cl_kernel kernel, double nanoseconds) {
  const auto submit_ns = static_cast<uint64_t>(Number("SUBMIT_NS", 0));
  Spend(submit_ns > 0 ? submit_ns : kLaunchCostNs);
  const uint64_t now = Now(CLOCK_MONOTONIC);
  const uint64_t start = std::max<uint64_t>(now, busy.end);
  if (start > busy.end + kCoolingPauseNs) busy.start = start;
  if (static_cast<double>(start - busy.start) < Number("RAMP_NS", 0)) nanoseconds *= 3;
  static const uint64_t first_start = start;
  const bool has_warmed = static_cast<double>(start - first_start) >= Number("HOT_AFTER_NS", 0);
  if (Armed() && has_warmed) nanoseconds *= Number("HOT", 1);
  if (IsInSpell(kernel, start, nanoseconds)) nanoseconds *= 2;
  const auto duration = static_cast<uint64_t>(nanoseconds);
  if (nanoseconds > Number("WATCHDOG_NS", 1e18)) {
    Log("misuse: " + NameOf(kernel) + " ran for " + std::to_string(duration) + " ns");
  }
  static Neighbour neighbour;
  const Neighbour::Turns turns = neighbour.Share(start, duration + 1);
  const uint64_t charged_from = std::max<uint64_t>(now - submit_ns, busy.end);
  const Span span{turns.start > start ? turns.start : charged_from, turns.end,
                  now - submit_ns - kLaunchCostNs / 2};
  busy.end = span.end;
  if (submit_ns == 0) CatchUp(span.end);
  return span;
}

cl_int Wait(cl_uint count, const cl_event* events) {
  const std::lock_guard lock(mutex);
  for (cl_uint i = 0; i < count; ++i) {
    if (!paced.contains(events[i])) continue;
    Span& span = paced[events[i]];
    const auto late_ns = static_cast<uint64_t>(Number("ROUND_TRIP_NS", 0));
    CatchUp(span.end + late_ns);
    if (!Setting("CHARGED").empty()) span.end += late_ns;
  }
  return below.clWaitForEvents(count, events);
}

cl_int EventInfo(cl_event event, cl_event_info name, size_t size, void* value, size_t* size_out) {
  const std::lock_guard lock(mutex);
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && paced.contains(event) &&
      Now(CLOCK_MONOTONIC) < paced[event].end) {
    return Answer(BytesOf<cl_int>(CL_RUNNING), size, value, size_out);
  }
  return below.clGetEventInfo(event, name, size, value, size_out);
}

cl_int Read(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
            void* to, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  CatchUp(busy.end);
  return below.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, to, waits, wait_list,
                                   event);
}

cl_int Build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void(CL_CALLBACK* notify)(cl_program, void*), void* user_data) {
  Spend(2 * kCoolingPauseNs);
  return below.clBuildProgram(program, count, devices, options, notify, user_data);
}

// Runs the launch to its end, and gives it an imagined time.
cl_int Enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
               const size_t* global, const size_t* local, cl_uint waits, const cl_event* wait_list,
               cl_event* event_out) {
  const uint64_t cpu_before = Now(CLOCK_PROCESS_CPUTIME_ID);
  cl_event event = nullptr;
  const cl_int status = below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                     local, waits, wait_list, &event);
  if (status != CL_SUCCESS) return status;
  below.clWaitForEvents(1, &event);
  Span real = RealSpan(event);
  if (real.end == 0) real.end = kUnprofiledLaunchNs;
  // Time that other processes took is not the launch's.
  const auto real_ns = static_cast<double>(
      std::min<uint64_t>(real.end - real.start, Now(CLOCK_PROCESS_CPUTIME_ID) - cpu_before));

  const std::lock_guard lock(mutex);
  if (IsTarget(kernel) && compiled.emplace(NameOf(kernel), global[0]).second)
    Spend(static_cast<uint64_t>(Number("COMPILE_NS", 0)));
  const double steps = static_cast<double>(global[0]) * trips[kernel];
  if (!Setting("PARALLEL_QUEUES").empty()) busy.end = queue_ends[queue];
  paced[event] = Schedule(kernel, Number("SLOWDOWN", 0) * real_ns + Number("STEP_NS", 0) * steps);
  queue_ends[queue] = busy.end;
  if (event_out != nullptr) *event_out = event;
  return below.clRetainEvent(event);
}

cl_ulong Scaled(cl_ulong time, double factor) {
  return static_cast<cl_ulong>(static_cast<long double>(time) * factor);
}

cl_ulong Distorted(const std::string& how, cl_ulong time, cl_ulong start) {
  if (how == "zero") return start;
  if (how == "backwards") return 2 * start - time;
  const double n = Parameter(how);
  if (how.starts_with("timestamps")) return Scaled(time, n);
  if (how.starts_with("ticks")) return time - time % static_cast<cl_ulong>(n);
  if (time <= start) return time;
  return start + (how.starts_with("constant") ? static_cast<cl_ulong>(n) : Scaled(time - start, n));
}

cl_int Profile(cl_event event, cl_profiling_info which, size_t size, void* value,
               size_t* size_out) {
  cl_ulong time = 0;
  const cl_int status = below.clGetEventProfilingInfo(event, which, sizeof time, &time, nullptr);
  if (status != CL_SUCCESS) return status;
  Span span = RealSpan(event);
  const std::lock_guard lock(mutex);
  if (paced.contains(event)) {
    span = paced[event];
    time = which == CL_PROFILING_COMMAND_START  ? span.start
           : which < CL_PROFILING_COMMAND_START ? span.queued
                                                : span.end;
  }
  const std::string how = Setting("TIMER");
  const bool is_short =
      static_cast<double>(span.end - span.start) < Number("SHORTER_THAN_NS", 1e18);
  if (how.empty() || !is_short) return Answer(BytesOf(time), size, value, size_out);

  // All of an event's timestamps share one fate.
  static cl_ulong judged_start = 0;
  static bool struck = false;
  if (judged_start != span.start) struck = Strikes(&paced);
  judged_start = span.start;
  if (struck && how == "missing") return CL_PROFILING_INFO_NOT_AVAILABLE;
  return Answer(BytesOf(struck ? Distorted(how, time, span.start) : time), size, value, size_out);
}

cl_command_queue CreateQueue(cl_context context, cl_device_id device,
                             cl_command_queue_properties properties, cl_int* status) {
  if ((properties & CL_QUEUE_PROFILING_ENABLE) == 0) {
    return below.clCreateCommandQueue(context, device, properties, status);
  }
  if (status != nullptr) *status = CL_INVALID_QUEUE_PROPERTIES;
  return nullptr;
}

}  // namespace clocks

void InstallClocks(Table& table) {
  clocks::below = table;
  table.clGetEventProfilingInfo = clocks::Profile;
  if (Setting("TIMER") == "no_queue") table.clCreateCommandQueue = clocks::CreateQueue;
  if (Setting("SLOWDOWN").empty() && Setting("STEP_NS").empty()) return;
  table.clEnqueueNDRangeKernel = clocks::Enqueue;
  table.clSetKernelArg = clocks::SetArgument;
  table.clWaitForEvents = clocks::Wait;
  table.clGetEventInfo = clocks::EventInfo;
  table.clEnqueueReadBuffer = clocks::Read;
  if (!Setting("RAMP_NS").empty()) table.clBuildProgram = clocks::Build;
}

}  // namespace clgauge::faulty

extern "C" int getrusage(int who, rusage* usage) noexcept {
  const auto status = static_cast<int>(syscall(SYS_getrusage, who, usage));
  if (std::getenv("FAULTY_SIMULATED_TIME") != nullptr) usage->ru_nivcsw = 0;
  return status;
}

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  namespace clocks = clgauge::faulty::clocks;
  static const bool simulated = std::getenv("FAULTY_SIMULATED_TIME") != nullptr;
  if (!simulated || clock != CLOCK_MONOTONIC) {
    return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  }
  // Each reading by the main thread takes a moment, so that no interval is zero.
  const uint64_t now = clocks::simulated_now += gettid() == getpid() ? 10 : 0;
  *time = {static_cast<time_t>(now / clocks::kNsInSecond),
           static_cast<long>(now % clocks::kNsInSecond)};
  return 0;
}
