// From the host to an existing device buffer.
#include <functional>

#include "bench/transfer/transfer.h"

namespace clgauge {
namespace {

Workload Uploading(Route& route, HostMemory source, Events (Route::*move)()) {
  route.PrepareUpload(source);
  return route.Timing(std::bind_front(move, &route));
}

BENCHMARK_DEFINE_F(Transfer, Write)(benchmark::State& state) {
  Route route(session(), state.range(0));
  Measure(state, Uploading(route, HostMemory::kPageable, &Route::Write));
}
BENCHMARK_REGISTER_F(Transfer, Write)
    ->Name("transfer/h2d/write")
    ->Apply(TransferSizes)
    ->UseManualTime();

BENCHMARK_DEFINE_F(Transfer, WritePinned)(benchmark::State& state) {
  Route route(session(), state.range(0));
  Measure(state, Uploading(route, HostMemory::kPinned, &Route::Write));
}
BENCHMARK_REGISTER_F(Transfer, WritePinned)
    ->Name("transfer/h2d/pinned")
    ->Apply(TransferSizes)
    ->UseManualTime();

BENCHMARK_DEFINE_F(Transfer, WriteMapped)(benchmark::State& state) {
  Route route(session(), state.range(0), {.staged = 1});
  Measure(state, Warmed(Uploading(route, HostMemory::kPageable, &Route::CopyIntoMap)));
}
BENCHMARK_REGISTER_F(Transfer, WriteMapped)
    ->Name("transfer/h2d/map")
    ->Apply(TransferSizes)
    ->UseManualTime();

}  // namespace
}  // namespace clgauge
