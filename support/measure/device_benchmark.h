// The fixture from which every benchmark derives. Its body prepares a workload and hands it to
// Measure, which tunes, calibrates, samples, checks and counts. The body may throw.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/measure/kernel_workload.h"
#include "support/measure/measurement.h"
#include "support/measure/registration.h"
#include "support/system/units.h"

namespace clgauge {

// What a program must know of a fixture's cases before it runs any.
struct CaseTraits {
  std::vector<Axis> axes;
  std::vector<std::string> own_counters;  // CSV needs its columns before the first row.
  std::optional<uint64_t> largest_size;   // That --size may give. Unset where it has no effect.
  uint64_t size_multiple = 1;             // The cases' names hold --size rounded up to this.
  bool takes_arguments = true;            // False where RegisterFixture has registered it.
  std::optional<std::string> overview;    // Searched in a case's name.
  std::string overview_size;
};

// One object serves all of a registration's arguments and repetitions, and is constructed before
// any flag is read. So its constructor only states traits, and a case's data are the body's locals.
class DeviceBenchmark : public benchmark::Fixture {
 public:
  DeviceBenchmark();
  ~DeviceBenchmark() override;

  // Every one that exists.
  static const std::vector<DeviceBenchmark*>& All();
  const CaseTraits& traits() const { return traits_; }
  // As registered, without the arguments.
  std::string RegisteredName() const;
  size_t ArgumentCount() const;

  void Run(benchmark::State& state) final;

 protected:
  // For the constructor.
  void TunedOver(std::vector<Axis> axes) { traits_.axes = std::move(axes); }
  void Reporting(std::vector<std::string> counters) { traits_.own_counters = std::move(counters); }
  void SizeAtMost(uint64_t size, uint64_t multiple = 1) {
    traits_.largest_size = size;
    traits_.size_multiple = multiple;
  }
  // The cases whose names hold the regular expression `pattern`. In it "{size}" is `usual_size`, or
  // any number under --size; "{float}" and the like are the native vector, if over 128 bits;
  // "{widest}" is float16 on any device with native vectors.
  void InOverview(std::string pattern = "", std::string usual_size = "");

  // For the body.
  static Session& session();
  static const Device& device() { return session().device(); }
  static const Settings& settings() { return session().settings(); }
  // For cases whose speed depends on where their memory lies, and so on all that was allocated
  // before. A process's first such case gets a new session. The body must hold nothing of the old
  // one.
  static void ForgetEarlierCases();

  // Call one of these once, in place of the loop over `state`. `prepare` is called for each variant
  // and each scale that is tried.
  void Measure(benchmark::State& state, const Workload& workload);
  void Measure(benchmark::State& state, const PrepareWorkload& prepare);
  void Measure(benchmark::State& state, const Shortlist& shortlist, const PrepareWorkload& prepare);

 private:
  friend Benchmark* RegisterFixture(const std::string& name,
                                    std::unique_ptr<DeviceBenchmark> fixture);

  using Arguments = std::vector<int64_t>;

  // The library calls Run with ever more iterations until they add up to its minimum time. One
  // measurement answers all those calls.
  struct History {
    Result latest;
    int64_t iterations = 0;
    int64_t complexity_n = 1;
    bool any_measured = false;
  };

  Arguments ArgumentsOf(const benchmark::State& state) const;
  std::optional<Result> RunBody(benchmark::State& state);
  std::optional<Result> RunRepetition(benchmark::State& state, const Arguments& arguments);

  CaseTraits traits_;
  std::string case_name_;
  std::optional<Result> measured_;
  std::map<Arguments, History> histories_;
};

// For cases whose names the macros cannot spell. They take no arguments.
Benchmark* RegisterFixture(const std::string& name, std::unique_ptr<DeviceBenchmark> fixture);

}  // namespace clgauge
