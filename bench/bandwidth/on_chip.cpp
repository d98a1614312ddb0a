// The bandwidth of local and constant memory: a small table that is read again and again.
#include <algorithm>
#include <bit>

#include "bench/shared/growth.h"
#include "bench/shared/vectors.h"
#include "kernels/reread.cl.h"
#include "support/measure/device_benchmark.h"

namespace clgauge {
namespace {

struct OnChipMemory {
  const char* name;
  uint64_t table_bytes;
  cl_device_info limit;
  // How many vectors apart neighbouring work-items read. With 0 they all read the same one.
  cl_uint spread;
  // A CPU usually gets groups of one work-item, which are fastest there. Set this if the case
  // measures the effect of `spread`, which needs neighbouring work-items.
  bool needs_neighbours = false;
};

constexpr OnChipMemory kLocalMemory{"local", 16 * kKiB, CL_DEVICE_LOCAL_MEM_SIZE, 1};
// Constant memory is designed to broadcast, from a cache that may be as small as this table.
constexpr OnChipMemory kConstantMemory{"constant", 2 * kKiB, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 0};

class TableReads {
 public:
  TableReads(Session& session, const OnChipMemory& memory, unsigned width)
      : session_(session), memory_(memory), width_(width) {
    // An embedded device may have only 1 KiB.
    const uint64_t room =
        std::bit_floor(session.device().Query<cl_ulong>(memory.limit).value_or(0));
    const uint64_t words = std::min(memory.table_bytes, room) / sizeof(uint32_t);
    window_ = words / width / 2;
    if (window_ == 0)
      throw Skip(SkipKind::kUnsupported, fmt::format("the device has no {} memory", memory.name));
    table_ = session.Random<uint32_t>(words, 0, UINT32_MAX);
  }

  Workload WorkloadAt(uint64_t scale) const {
    const cl::Kernel kernel = session_.Kernel(
        {kernels::reread, {{"WIDTH", width_}, {"WINDOW", window_}, {"READS", Reads()}}},
        fmt::format("read_{}", memory_.name).c_str());
    const bool alone = session_.device().IsCpu() && !memory_.needs_neighbours;
    const size_t group_size = session_.GroupSize(kernel, alone ? 1 : 256);
    const cl_uint trips = alone ? 3067 : 251;
    const GroupCount grown = GroupsFor(session_.device(), scale, group_size);
    const uint64_t items = grown.groups * group_size;
    const OutputPtr sums =
        MakeOutput(session_, items * sizeof(uint32_t),
                   RepeatsOf([this, group_size, trips] { return GroupSums(group_size, trips); }));
    return KernelWorkload(
        session_,
        {Unit::kByte, Product({items, trips, Reads(), width_, sizeof(uint32_t)}), kBillion},
        {.passes = {Pass(kernel, grown.groups, group_size, sums->buffer(), Upload(session_, table_),
                         trips, kStride, memory_.spread)},
         .output = sums,
         .can_grow = grown.can_grow});
  }

 private:
  static constexpr cl_uint kStride = 8;  // Keeps a GPU's wide reads aligned with the banks.

  uint64_t Reads() const { return std::min<uint64_t>(16, window_); }

  std::vector<uint32_t> GroupSums(size_t group_size, uint64_t trips) const {
    std::vector<uint32_t> sums(group_size);
    for (size_t item = 0; item < group_size; ++item) {
      for (uint64_t trip = 0; trip < trips; ++trip) {
        const uint64_t at = (item * memory_.spread + trip * kStride) % window_;
        for (uint64_t word = 0; word < Reads() * width_; ++word) {
          sums[item] += table_[(at + word / width_ * (window_ / Reads())) * width_ + word % width_];
        }
      }
    }
    return sums;
  }

  Session& session_;
  OnChipMemory memory_;
  unsigned width_;
  uint64_t window_ = 0;
  std::vector<uint32_t> table_;
};

class OnChip : public DeviceBenchmark {
 protected:
  // With AVX2, float16 reads twice as fast as the native float8.
  OnChip() { InOverview("/local/(float4|{widest})$"); }

  void Read(benchmark::State& state, const OnChipMemory& memory, unsigned width) {
    const TableReads reads(session(), memory, width);
    Measure(state, [&](const Trial& trial) { return reads.WorkloadAt(trial.scale); });
  }
};

#define ON_CHIP_BENCHMARK(memory, prefix, width)                        \
  BENCHMARK_DEFINE_F(OnChip, memory##width)(benchmark::State & state) { \
    Read(state, memory, width);                                         \
  }                                                                     \
  BENCHMARK_REGISTER_F(OnChip, memory##width)->Name(VectorName(prefix, width))->UseManualTime()

FOR_EACH_WIDTH(ON_CHIP_BENCHMARK, kLocalMemory, "bandwidth/local/float");
FOR_EACH_WIDTH(ON_CHIP_BENCHMARK, kConstantMemory, "bandwidth/constant/float");

BENCHMARK_DEFINE_F(OnChip, Banks)(benchmark::State& state) {
  OnChipMemory strided = kLocalMemory;
  strided.spread = KernelCount(state.range(0));
  strided.needs_neighbours = true;
  // In a smaller table, 32 neighbouring work-items would wrap round onto each other's words. Reads
  // of the same word are broadcast, which would hide the bank conflicts.
  session().RequireGroup(1, std::bit_ceil(2 * sizeof(uint32_t) * 32 * strided.spread));
  Read(state, strided, 1);
}
BENCHMARK_REGISTER_F(OnChip, Banks)
    ->Name("bandwidth/banks")
    ->ArgName("stride")
    ->ArgsProduct({{1, 2, 4, 8, 16, 32, 33, 64}})
    ->UseManualTime();

}  // namespace
}  // namespace clgauge
