#include "support/measure/clocks.h"

#include <algorithm>
#include <limits>

#include "support/opencl/context.h"

namespace clgauge {
namespace {

std::optional<cl_ulong> Timestamp(const cl::Event& event, cl_profiling_info which) {
  cl_ulong time = 0;
  const cl_int status = clGetEventProfilingInfo(event(), which, sizeof time, &time, nullptr);
  return status == CL_SUCCESS ? std::optional(time) : std::nullopt;
}

}  // namespace

std::optional<double> EventTime(const Events& events, Clock clock) {
  const bool dispatch = clock == Clock::kDispatch;
  cl_ulong first = std::numeric_limits<cl_ulong>::max();
  cl_ulong last = 0;
  for (const cl::Event& event : events) {
    if (event() == nullptr) continue;
    const auto from =
        Timestamp(event, dispatch ? CL_PROFILING_COMMAND_QUEUED : CL_PROFILING_COMMAND_START);
    const auto to =
        Timestamp(event, dispatch ? CL_PROFILING_COMMAND_START : CL_PROFILING_COMMAND_END);
    if (!from || !to || *to < *from) return std::nullopt;
    first = std::min(first, *from);
    last = std::max(last, *to);
  }
  if (last <= first) return std::nullopt;
  return static_cast<double>(last - first);
}

std::optional<double> TimeBetweenStarts(const cl::Event& first, const cl::Event& second) {
  const auto from = Timestamp(first, CL_PROFILING_COMMAND_START);
  const auto to = Timestamp(second, CL_PROFILING_COMMAND_START);
  return from && to && *from < *to ? std::optional<double>(*to - *from) : std::nullopt;
}

Sample TimeLaunch(const std::function<Events()>& launch, Clock clock) {
  const Stopwatch watch;
  const Events events = launch();
  const double submit_ns = watch.Nanoseconds();
  Await(events);
  Sample sample{.host_ns = std::max(1.0, watch.Nanoseconds()),
                .commands = events.size(),
                .submit_ns = submit_ns};
  if (clock == Clock::kHost) return sample;
  sample.event_ns = EventTime(events, clock);
  if (!events.empty()) sample.wait_ns = EventTime({events.front()}, Clock::kDispatch).value_or(0);
  return sample;
}

const char* Describe(TimerFault fault) {
  switch (fault) {
    case TimerFault::kUnusable:
      return "event times are missing, zero or backwards";
    case TimerFault::kAboveHost:
      return "event times exceed the host's";
    case TimerFault::kFarBelowHost:
      return "event times are far below the host's";
    case TimerFault::kBelowHost:
      return "event times are below the host's";
    case TimerFault::kWrongWhenShort:
      return "event times are wrong for commands this short";
    case TimerFault::kAboveEndToEnd:
      return "event times exceed a whole run with its transfers";
    case TimerFault::kNone:
      break;
  }
  return "";
}

TimerFault ImpossibleTime(const Sample& sample) {
  if (!sample.event_ns) return TimerFault::kUnusable;
  // The allowance is for a timer of microsecond ticks, and for drift between the clocks.
  return *sample.event_ns > sample.host_ns * 1.02 + 2e3 ? TimerFault::kAboveHost
                                                        : TimerFault::kNone;
}

TimerFault FaultInSamples(const std::vector<Sample>& samples, Clock clock, double round_trip_ns,
                          bool is_shared) {
  double least_host = std::numeric_limits<double>::max();
  double least_event = least_host;
  for (const Sample& sample : samples) {
    if (const TimerFault fault = ImpossibleTime(sample); fault != TimerFault::kNone) return fault;
    const double launch_costs =
        2 * (round_trip_ns * static_cast<double>(sample.commands) + sample.filler_ns);
    const double wait_ns = is_shared ? sample.wait_ns : 0;
    least_host = std::min(least_host, sample.host_ns - launch_costs - wait_ns - 50e3);
    least_event = std::min(least_event, sample.event_ns.value_or(0));
  }
  // The host may be late for any one sample, so compare the minima: the shortest event time cannot
  // be far below the shortest host time.
  const bool too_fast = clock == Clock::kEvents && least_event < kRoughAgreement * least_host;
  return too_fast ? TimerFault::kFarBelowHost : TimerFault::kNone;
}

}  // namespace clgauge
