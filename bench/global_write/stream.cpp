// Writes to every element of a program-scope array, and of a plain buffer for comparison.
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bench/global_write/written_array.h"
#include "bench/shared/vectors.h"
#include "support/measure/device_benchmark.h"

namespace clgauge {
namespace {

class GlobalWriteStream : public DeviceBenchmark {
 public:
  GlobalWriteStream(Element element, uint64_t bytes, Storage storage)
      : element_(std::move(element)), bytes_(bytes), storage_(storage) {
    SizeAtMost(kLargestArray);
    InOverview("/float4/bytes:{size}/", kOverviewArrayBytes);
  }

 private:
  void BenchmarkCase(benchmark::State& state) override {
    if (DependsOnPlace(device(), bytes_)) ForgetEarlierCases();
    const WrittenArray array(session(), element_, bytes_, storage_);
    const OutputPtr output = MakeOutput(session(), array.bytes(),
                                        Repeats(ArrayValues(element_, kArrayPeriod, array.seed())));
    Measure(state, [&](const Trial& /*trial*/) {
      if (storage_ == Storage::kBuffer) return array.Writing("stream", 1, output);
      const auto collect = array.Collector(output);
      return Collecting(array.Writing("stream", 1, output), [collect](Check) { collect(); });
    });
  }

  Element element_;
  uint64_t bytes_;
  Storage storage_;
};

// These cases are registered by hand, because their names continue after the size. Google
// Benchmark's own names always end with the arguments.
void RegisterStreams(const Element& element, uint64_t bytes) {
  for (const Storage storage : {Storage::kProgramScope, Storage::kBuffer}) {
    const std::string name =
        fmt::format("global_write_stream/{}/bytes:{}/{}", VectorName(element.scalar, element.width),
                    bytes, storage == Storage::kBuffer ? "buffer" : "program_scope");
    RegisterFixture(name, std::make_unique<GlobalWriteStream>(element, bytes, storage))
        ->UseManualTime();
  }
}

const bool kStreamsRegistered = AfterFlags([](const Settings& settings) {
  for (Element element : std::vector<Element>{
           {"char", 1}, {"short", 2}, {"int", 4}, {"long", 8}, {"float", 4}, {"double", 8}}) {
    for (const unsigned width : kWidths) {
      element.width = width;
      for (const uint64_t bytes : ArraySizes(settings)) RegisterStreams(element, bytes);
    }
  }
});

}  // namespace
}  // namespace clgauge
