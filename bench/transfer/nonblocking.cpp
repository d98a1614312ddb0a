// Non-blocking writes and reads, and how long their calls block the host all the same.
#include <memory>

#include "bench/transfer/transfer.h"

namespace clgauge {
namespace {

class NonblockingTransfer : public Transfer {
 protected:
  NonblockingTransfer() { Reporting({"call_ns"}); }
};

Workload TimingCallToo(Route& route, Events (Route::*start)()) {
  const auto times = std::make_shared<Counters>();
  Workload workload = route.Timing([&route, start, times] {
    const Stopwatch watch;
    Events events = (route.*start)();
    (*times)["call_ns"] = watch.Nanoseconds();
    return events;
  });
  workload.sample_counters = [times] { return *times; };
  return workload;
}

BENCHMARK_DEFINE_F(NonblockingTransfer, Write)(benchmark::State& state) {
  Route route(session(), state.range(0), {.staged = 1});
  route.PrepareUpload(HostMemory::kPageable);
  Measure(state, TimingCallToo(route, &Route::StartWrite));
}
BENCHMARK_REGISTER_F(NonblockingTransfer, Write)
    ->Name("transfer/h2d/write_nonblocking")
    ->Apply(FewTransferSizes)
    ->UseManualTime();

BENCHMARK_DEFINE_F(NonblockingTransfer, Read)(benchmark::State& state) {
  Route route(session(), state.range(0), {.staged = 1});
  route.PrepareDownload(HostMemory::kPageable);
  Measure(state, TimingCallToo(route, &Route::StartRead));
}
BENCHMARK_REGISTER_F(NonblockingTransfer, Read)
    ->Name("transfer/d2h/read_nonblocking")
    ->Apply(FewTransferSizes)
    ->UseManualTime();

}  // namespace
}  // namespace clgauge
