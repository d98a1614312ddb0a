// Copies between the host and the device, each timed until the data is usable on the other side.
#pragma once

#include "bench/shared/route.h"
#include "support/measure/device_benchmark.h"

namespace clgauge {

class Transfer : public DeviceBenchmark {
 protected:
  Transfer() {
    SizeAtMost(Payload::kMostBytes);
    InOverview("/(h2d|d2h)/pinned/bytes:{size}$", "33554432");
  }
};

// If nothing is copied, bytes divided by time is not a bandwidth, so the row gets no rate.
inline void MarkZeroCopy(Workload& workload) {
  workload.work.unit = Unit::kNoRate;
  workload.facts.warnings[Warning::kZeroCopy];
}

inline void TransferSizes(Benchmark* cases) {
  cases->ArgName("bytes")->Apply(UsualSizes<4 * kKiB, kMiB, 32 * kMiB, 512 * kMiB, kGiB, 2 * kGiB,
                                            4 * kGiB, kLargestUsualTransfer>);
}

// For a transfer mode that times the parts of another mode, whose cases already cover all the
// sizes.
inline void FewTransferSizes(Benchmark* cases) {
  cases->ArgName("bytes")->Apply(UsualSizes<32 * kMiB, 512 * kMiB>);
}

}  // namespace clgauge
