#include "support/measure/clocks.h"

#include <algorithm>
#include <limits>

#include "support/measure/statistics.h"
#include "support/opencl/errors.h"

namespace clgauge {
namespace {

constexpr double kAuditLaunchNs = 4e6;
constexpr double kLongestAuditLaunchNs = 50e6;
constexpr cl_uint kFewestAuditTrips = 1024;  // Enough to outlast a microsecond tick.
constexpr double kLeastNsInTrip = 0.25;      // Four dependent operations, at 16 GHz.
constexpr int kShortAuditLaunches = 7;
constexpr int kConfirmingLaunches = 3;
constexpr int kLongAuditLaunches = 16;

// The share of the host's time, less launch costs, that events must account for. The audit may
// try until it meets a quiet moment; a case has only its own samples.
constexpr double kAuditAgreement = 0.97;
constexpr double kCaseAgreement = 0.7;

constexpr const char* kTimerTooSlow = "event times are far below the host's";
// A very busy host can cause this one, so it is not held against later cases.
constexpr const char* kTimerLags = "event times are below the host's";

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

// Launches of one work-group, whose time is in proportion to their trips.
class Spinner {
 public:
  Spinner(Context& context, const cl::Program& harness, ClockAudit& audit)
      : queue_(context.queue()),
        audit_(audit),
        kernel_(harness, "spin"),
        items_(context.GroupSize(kernel_, context.device().IsCpu() ? 1 : 64)),
        out_(context.handle(), CL_MEM_WRITE_ONLY, items_ * sizeof(cl_uint)) {
    kernel_.setArg(0, out_);
  }

  size_t items() const { return items_; }

  // Notes in the audit an event time that cannot be true.
  Sample Spin(cl_uint trips) {
    kernel_.setArg(1, trips);
    Sample sample = TimeLaunch([&] {
      Events events(1);
      queue_.enqueueNDRangeKernel(kernel_, cl::NullRange, items_, items_, nullptr, events.data());
      return events;
    });
    const double least_ns = kLeastNsInTrip * trips;
    if (sample.host_ns < least_ns) {
      throw WrongOutput("a launch ended impossibly soon: it did not run, or was not waited for");
    }
    if (audit_.timer_fault.empty()) audit_.timer_fault = ImpossibleTime(sample);
    if (audit_.timer_fault.empty() && sample.event_ns < least_ns) {
      audit_.timer_fault = kTimerTooSlow;
    }
    return sample;
  }

 private:
  cl::CommandQueue queue_;
  ClockAudit& audit_;
  cl::Kernel kernel_;
  size_t items_;
  cl::Buffer out_;
};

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
  ClockAudit audit;
  Spinner spinner(context, harness, audit);
  cl_uint trips = kFewestAuditTrips;
  std::vector<double> round_trips(kShortAuditLaunches);
  for (double& round_trip : round_trips) round_trip = spinner.Spin(trips).host_ns;
  audit.round_trip_ns = Least(round_trips);

  const double enough_ns = kAuditLaunchNs + audit.round_trip_ns;
  double long_ns = 0;
  while (long_ns < enough_ns) {
    trips *= 2;
    long_ns = spinner.Spin(trips).host_ns;
    // On a busy host, a delayed launch must not pass for a long one: the device would seem slow.
    for (int repeat = 0; repeat < kConfirmingLaunches && long_ns >= enough_ns; ++repeat) {
      long_ns = std::min(long_ns, spinner.Spin(trips).host_ns);
    }
  }
  audit.long_trips = trips;
  audit.group_operations_per_second =
      4e9 * static_cast<double>(spinner.items()) * trips / (long_ns - audit.round_trip_ns);
  RecheckTimer(context, harness, audit);
  return audit;
}

void RecheckTimer(Context& context, const cl::Program& harness, ClockAudit& audit) {
  if (audit.timer_fault == kTimerLags) audit.timer_fault.clear();
  Spinner spinner(context, harness, audit);
  cl_uint trips = audit.long_trips;
  double best_share = 0;
  for (int attempt = 0; attempt < kLongAuditLaunches; ++attempt) {
    const Sample sample = spinner.Spin(trips);
    const double busy_ns = std::max(1.0, sample.host_ns - audit.round_trip_ns);
    best_share = std::max(best_share, sample.event_ns.value_or(0) / busy_ns);
    if (!audit.timer_fault.empty() || best_share >= kAuditAgreement) return;
    // A host that wakes late matters less to a longer launch.
    if (sample.host_ns < kLongestAuditLaunchNs / 2) trips *= 2;
  }
  audit.timer_fault = best_share < kCaseAgreement ? kTimerTooSlow : kTimerLags;
}

void RequireResponse(Context& context, const cl::Program& harness) {
  ClockAudit unused;
  Spinner(context, harness, unused).Spin(kFewestAuditTrips);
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
