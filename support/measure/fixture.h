// The fixture from which every family derives. It tunes, calibrates, samples, checks and counts;
// a family only prepares workloads.
#pragma once

#include <benchmark/benchmark.h>

#include <string>
#include <vector>

#include "support/measure/kernel_workload.h"
#include "support/measure/result.h"
#include "support/measure/session.h"
#include "support/measure/variant.h"
#include "support/system/units.h"

namespace clgauge {

struct Trial {
  Variant variant;
  uint64_t scale = 1;  // For a workload that can grow: its work should be in proportion.
};

// One is constructed for each repetition of a case, and only if the case is selected. Its
// constructor is the place for inputs that all variants share. Any member may throw.
class DeviceFixture : public benchmark::Fixture {
 public:
  explicit DeviceFixture(Session& session) : session_(session) {}

  // Runs the case as a benchmark of one iteration.
  Result RunCase(benchmark::State& state, const std::string& name, const std::vector<Axis>& axes);

 protected:
  virtual Workload Prepare(const Trial& trial) = 0;

  Session& session() const { return session_; }
  const Device& device() const { return session_.device(); }
  const Settings& settings() const { return session_.settings(); }

 private:
  void BenchmarkCase(benchmark::State& state) final;
  double CostOf(const Variant& variant);
  Result Measure(const Variant& variant);
  Workload Calibrated(const Variant& variant, double target_ns);

  Session& session_;
  Tuning tuning_;
  Result result_;
};

}  // namespace clgauge
