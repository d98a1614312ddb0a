#include "support/measure/clocks.h"

#include <algorithm>
#include <limits>

#include "support/measure/statistics.h"
#include "support/opencl/errors.h"

namespace clgauge {
namespace {

constexpr double kAuditLaunchNs = 4e6;
constexpr cl_uint kMostAuditTrips = 1 << 25;
constexpr int kShortAuditLaunches = 7;
constexpr int kLongAuditLaunches = 12;

// The share of the host's time, less launch costs, that events must account for. The audit may
// try until it meets a quiet moment; a case has only its own samples.
constexpr double kAuditAgreement = 0.92;
constexpr double kCaseAgreement = 0.7;

constexpr const char* kTimerTooSlow = "event times are far below the host's";

std::optional<cl_ulong> Timestamp(const cl::Event& event, cl_profiling_info which) {
  cl_ulong time = 0;
  const cl_int status = clGetEventProfilingInfo(event(), which, sizeof time, &time, nullptr);
  return status == CL_SUCCESS ? std::optional(time) : std::nullopt;
}

std::optional<double> EventTime(const Events& events, Clock clock) {
  const bool dispatch = clock == Clock::kDispatch;
  cl_ulong first = std::numeric_limits<cl_ulong>::max();
  cl_ulong last = 0;
  for (const cl::Event& event : events) {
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

std::string ImpossibleTime(const Sample& sample) {
  if (!sample.event_ns) return "event times are missing, zero or backwards";
  // The allowance is for a timer of microsecond ticks, and for drift between the clocks.
  if (*sample.event_ns > sample.host_ns * 1.02 + 2e3) return "event times exceed the host's";
  return "";
}

}  // namespace

Sample TimeLaunch(const std::function<Events()>& launch, Clock clock) {
  const Stopwatch watch;
  const Events events = launch();
  Await(events);
  Sample sample{.host_ns = std::max(1.0, watch.Nanoseconds()), .commands = events.size()};
  if (clock != Clock::kHost) sample.event_ns = EventTime(events, clock);
  return sample;
}

ClockAudit AuditClocks(Context& context, const cl::Program& harness) {
  cl::Kernel kernel(harness, "spin");
  const size_t items = context.GroupSize(kernel, context.device().IsCpu() ? 1 : 64);
  const cl::Buffer out(context.handle(), CL_MEM_WRITE_ONLY, items * sizeof(cl_uint));
  kernel.setArg(0, out);
  ClockAudit audit;
  const auto spin = [&](cl_uint trips) {
    kernel.setArg(1, trips);
    Sample sample = TimeLaunch([&] {
      Events events(1);
      context.queue().enqueueNDRangeKernel(kernel, cl::NullRange, items, items, nullptr,
                                           events.data());
      return events;
    });
    if (audit.timer_fault.empty()) audit.timer_fault = ImpossibleTime(sample);
    return sample;
  };

  cl_uint trips = 1024;  // Enough to outlast a microsecond tick.
  std::vector<double> round_trips(kShortAuditLaunches);
  for (double& round_trip : round_trips) round_trip = spin(trips).host_ns;
  audit.round_trip_ns = Least(round_trips);

  // The better of two, so that one delayed launch does not pass for a long one.
  const auto host_ns = [&] { return std::min(spin(trips).host_ns, spin(trips).host_ns); };
  double long_ns = audit.round_trip_ns;
  while (long_ns < kAuditLaunchNs + audit.round_trip_ns && trips < kMostAuditTrips) {
    trips *= 2;
    long_ns = host_ns();
  }
  audit.group_operations_per_second =
      4e9 * static_cast<double>(items) * trips / std::max(1.0, long_ns - audit.round_trip_ns);

  for (int attempt = 0; attempt < kLongAuditLaunches; ++attempt) {
    const Sample sample = spin(trips);
    if (!audit.timer_fault.empty() ||
        sample.event_ns >= kAuditAgreement * (sample.host_ns - audit.round_trip_ns)) {
      return audit;
    }
  }
  audit.timer_fault = kTimerTooSlow;
  return audit;
}

std::string TimerFault(const ClockAudit& audit, const std::vector<Sample>& samples, Clock clock) {
  if (!audit.timer_fault.empty()) return audit.timer_fault;
  double least_host = std::numeric_limits<double>::max();
  double least_event = least_host;
  for (const Sample& sample : samples) {
    if (std::string fault = ImpossibleTime(sample); !fault.empty()) return fault;
    const double launch_costs = 2 * audit.round_trip_ns * static_cast<double>(sample.commands);
    least_host = std::min(least_host, sample.host_ns - launch_costs - 50e3);
    least_event = std::min(least_event, sample.event_ns.value_or(0));
  }
  // The host may be late for any one sample, but no sample can be much faster than the fastest
  // that the host saw.
  return clock == Clock::kEvents && least_event < kCaseAgreement * least_host ? kTimerTooSlow : "";
}

}  // namespace clgauge
