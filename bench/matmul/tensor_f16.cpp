// The product of two square matrices of halves, on NVIDIA's matrix units.
#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "bench/matmul/matrices.h"
#include "bench/matmul/shortlist.h"
#include "bench/shared/nvidia.h"
#include "bench/shared/tensor_map.h"
#include "kernels/matmul_mma.cl.h"
#include "kernels/matmul_wgmma.cl.h"
#include "support/measure/device_benchmark.h"
#include "support/measure/theoretical.h"
#include "support/system/parallel.h"
// After our headers, which set the OpenCL version.
#include <CL/cl_half.h>

namespace clgauge {
namespace {

// The tiles come in many widths, so that most sizes have one that gives every compute unit work.
// Their rates depend on the size; see TilesForSize.
std::vector<TileSpeed> WgmmaTiles() {
  std::vector<TileSpeed> tiles;
  for (const uint64_t rows : {128, 64}) {
    for (uint64_t columns = rows / 2; columns <= 2 * rows; columns += 8)
      tiles.push_back({fmt::format("{}x{}_wgmma", rows, columns), rows, columns, 0});
  }
  return tiles;
}

const std::vector<TileSpeed> kWgmmaTiles = WgmmaTiles();
const TileSpeed kMmaTile = {"128x128_mma", 128, 128, 200};

// Beyond this size an H100's power cap sets the pace, and the widest tile wins, since it loads
// least.
constexpr uint64_t kLargestUncappedSize = 6144;

constexpr uint64_t kLargestTileSide = 256;

// The operands are padded to a whole number of the kernel's slabs, and to at least the largest
// tile.
uint64_t PaddedSide(uint64_t n) { return std::max(kLargestTileSide, RoundUp(n, 64)); }

// Returns the rows of A, or the columns of B, that the device's buffer holds. The last tiles may
// read past the operand. Beyond a buffer's end, the tensor memory accelerator supplies zeros so
// slowly that some sizes lose 10%, so the buffer is longer by one tile. That part is left
// uninitialised, since it affects only results that are never stored.
uint64_t LinesOnDevice(uint64_t n) { return PaddedSide(n) + kLargestTileSide; }

enum class Layout { kRowMajor, kColumnMajor };

// Makes a padded operand of halves. A `line` is a row or a column, whichever is contiguous.
template <Layout kLayout>
Input HalfOperand(Session& session, const std::vector<float>& period, uint64_t n) {
  constexpr bool kByColumns = kLayout == Layout::kColumnMajor;
  std::vector<cl_half> halves(period.size());
  std::ranges::transform(period, halves.begin(),
                         [](float value) { return cl_half_from_float(value, CL_HALF_RTE); });
  const uint64_t side = PaddedSide(n);
  const uint64_t bytes = side * side * sizeof(cl_half);
  Input operand{AllocateHost(session, bytes),
                Allocate(session, LinesOnDevice(n) * side * sizeof(cl_half))};
  auto* entries = reinterpret_cast<cl_half*>(operand.host.data());
  ForEachPart(side, DivideUp(kBytesForThread, 2 * side), [&](size_t first, size_t count) {
    std::fill_n(entries + first * side, count * side, 0);
    for (uint64_t line = first; line < std::min<uint64_t>(n, first + count); ++line) {
      uint64_t from = kByColumns ? line : line * n % halves.size();
      for (cl_half& entry : std::span(entries + line * side, n)) {
        entry = halves[from];
        from += kByColumns ? n : 1;
        if (from >= halves.size()) from -= halves.size();
      }
    }
  });
  session.queue().enqueueWriteBuffer(operand.device.handle, CL_TRUE, 0, bytes, entries);
  return operand;
}

ProgramSpec HalfProgram(const KernelFile& file, uint64_t n, bool by_wgmma) {
  ProgramSpec program{file, {{"N", n}, {"PADDED", PaddedSide(n)}, {"SUM", "float"}}};
  UseMatrixUnits(program, by_wgmma);
  return program;
}

Pass ByMma(Session& session, const Matrices& m) {
  const uint64_t across = DivideUp(PaddedSide(m.n), kMmaTile.rows);
  return Pass(session.Kernel(HalfProgram(kernels::matmul_mma, m.n, false), "multiply"),
              across * across, 128, m.c->buffer(), m.a.device, m.b.device);
}

// How the tiles are dealt out. `at_once` work-groups run together, and each computes `rounds`
// tiles.
struct TileSchedule {
  TileSchedule(const Device& device, uint64_t n, const TileSpeed& tile) {
    // This keeps a work-group to about a millisecond, so that a launch can be cut short.
    constexpr uint64_t kMostDepthInGroup = 1 << 17;
    const uint64_t tiles = TileCount(tile, n, n);
    const uint64_t all_rounds = RoundCount(device, tile, n, n);
    // A unit that would not shorten the work only takes bandwidth from the others.
    at_once = DivideUp(tiles, all_rounds);
    rounds = DivideUp(all_rounds, DivideUp(all_rounds * n, kMostDepthInGroup));
    groups = tiles / (at_once * rounds) * at_once + std::min(at_once, tiles % (at_once * rounds));
  }

  uint64_t at_once;
  uint64_t rounds;
  uint64_t groups;
};

// Returns the tiles that could be fastest for an n x n product, with their estimated rates. Among
// tiles of one height that take equally many rounds, the narrowest does the least work, so it is
// kept. If its width is not a multiple of 16, the next wider tile is kept too, since its aligned
// stores can make up for 8 more columns.
std::vector<TileSpeed> TilesForSize(const Device& device, uint64_t n) {
  // These costs are an H100's. Multiplying and loading are counted for one slab of 64 values of k.
  // They overlap only in part: the hypotenuse of the two fits the measured rates, whereas their
  // maximum overrates the narrow tiles.
  constexpr double kCyclesToMultiplyResult = 1.0 / 32;
  constexpr double kCyclesToLoadLine = 2.1;
  constexpr double kCyclesToStoreResult = 0.18;  // Only the last tile's stores are waited for.
  std::vector<TileSpeed> tiles;
  std::set<std::pair<uint64_t, uint64_t>> seen;
  for (TileSpeed tile : kWgmmaTiles) {
    if (n > kLargestUncappedSize && tile.columns < kLargestTileSide) continue;
    const uint64_t rounds = RoundCount(device, tile, n, n);
    if (seen.contains({tile.rows, rounds})) continue;
    if (tile.columns % 16 == 0) seen.emplace(tile.rows, rounds);
    const auto results = static_cast<double>(tile.rows * tile.columns);
    const auto lines = static_cast<double>(tile.rows + tile.columns);
    const auto slabs = static_cast<double>(rounds * DivideUp(n, 64));
    const double cycles = std::hypot(kCyclesToMultiplyResult * results, kCyclesToLoadLine * lines);
    tile.rate = results / (cycles + kCyclesToStoreResult * results / slabs);
    tiles.push_back(tile);
  }
  return tiles;
}

// The kernel's BAND: the rows of tiles that are computed together, to share operands in the cache.
// These heights were the fastest on an H100. In bands of 8, narrow tiles are sometimes 10% slower.
uint64_t RowsInBand(uint64_t n, const TileSpeed& tile) {
  if (n <= 2816) return 2;
  if (tile.columns < 192) return 4;
  return n <= kLargestUncappedSize ? 8 : 16;
}

// The instruction for a tile's width, which names every one of a work-item's sums.
std::string WgmmaMacros(uint64_t columns) {
  std::string operands;
  std::string names;
  for (uint64_t i = 0; i < columns / 2; ++i) {
    operands += fmt::format("{}SUM_REGISTER(d[{}])", i > 0 ? ", " : "", i);
    names += fmt::format("{}%{}", i > 0 ? "," : "", i);
  }
  return fmt::format(
      "\n#define SUMS {}\n"
      "#define WGMMA \"wgmma.mma_async.sync.aligned.m64n{}k16.f32.f16.f16 {{{}}}, %{}, %{}\"\n",
      operands, columns, names, columns / 2, columns / 2 + 1);
}

// Returns the tensor maps of A, B and C. Their boxes are those that kernels/matmul_wgmma.cl copies:
// one slab of an operand, and one chunk of the results.
std::vector<std::byte> TensorMapsOf(Session& session, const Matrices& m, const TileSpeed& tile) {
  const auto operand = [&](const Input& input, uint64_t lines_in_tile) {
    return BoxedMatrix{.buffer = input.device,
                       .element_bytes = sizeof(cl_half),
                       .columns = PaddedSide(m.n),
                       .rows = LinesOnDevice(m.n),
                       .box_columns = 64,
                       .box_rows = lines_in_tile,
                       .is_swizzled = true};
  };
  const BoxedMatrix results{.buffer = m.c->buffer(),
                            .element_bytes = sizeof(float),
                            .columns = m.n,
                            .rows = m.n,
                            .box_columns = 32,
                            .box_rows = 16,
                            .is_swizzled = true};
  return MakeTensorMaps(session, {operand(m.a, tile.rows), operand(m.b, tile.columns), results});
}

Pass ByWgmma(Session& session, const Matrices& m, const TileSpeed& tile) {
  const TileSchedule schedule(session.device(), m.n, tile);
  ProgramSpec program = HalfProgram(kernels::matmul_wgmma, m.n, true);
  UseTensorMaps(session, program, 3);
  program.preamble += WgmmaMacros(tile.columns);
  program.defines.insert(program.defines.end(), {{"TILE_M", tile.rows},
                                                 {"TILE_N", tile.columns},
                                                 {"BAND", RowsInBand(m.n, tile)},
                                                 {"GROUPS_AT_ONCE", schedule.at_once},
                                                 {"ROUNDS", schedule.rounds}});
  return Pass(session.Kernel(program, "multiply"), schedule.groups, 2 * tile.rows, m.c->buffer(),
              m.a.device, m.b.device, ByValue{TensorMapsOf(session, m, tile)});
}

class TensorMatmul : public DeviceBenchmark {
 protected:
  TensorMatmul() {
    std::vector<std::string> names;
    names.reserve(kWgmmaTiles.size() + 1);
    for (const TileSpeed& tile : kWgmmaTiles) names.push_back(tile.name);
    names.push_back(kMmaTile.name);
    TunedOver({{.name = "tile", .on_gpu = names}});
    SizeAtMost(kLargestMatrix);
  }

  void Multiply(benchmark::State& state, Entries entries) {
    RequirePtx(session(), Ptx::kAmpere, kOtherMatrixUnits);
    const Matrices m(session(), state.range(0), HalfOperand<Layout::kRowMajor>,
                     HalfOperand<Layout::kColumnMajor>, entries);
    Work work = m.WorkOfProduct(device());
    work.least_traffic = Product({m.n, m.n, 2 * sizeof(cl_half) + sizeof(float)});
    work.theoretical_rate = TheoreticalRate(device(), "matrix_f16");
    const std::vector<std::string> tiles =
        CanMakeTensorMaps(session()) ? LikeliestTiles(device(), m.n, TilesForSize(device(), m.n))
                                     : std::vector{kMmaTile.name};
    Measure(state, {{"tile", tiles}}, [&](const Trial& trial) {
      const auto tile = std::ranges::find(kWgmmaTiles, trial.variant["tile"], &TileSpeed::name);
      const Pass pass =
          tile != kWgmmaTiles.end() ? ByWgmma(session(), m, *tile) : ByMma(session(), m);
      Launch launch = m.LaunchOf({pass});
      launch.uses_matrix_units = true;
      Workload workload = KernelWorkload(session(), work, std::move(launch));
      workload.notes.emplace_back(entries == Entries::kNormalHalves ? "normal random numbers"
                                                                    : "small whole numbers");
      return workload;
    });
  }
};

void HalfSizes(Benchmark* cases) { cases->ArgName("n")->Apply(UsualSizes<1024, 4096, 8192>); }

BENCHMARK_DEFINE_F(TensorMatmul, Whole)(benchmark::State& state) {
  Multiply(state, Entries::kWholeNumbers);
}
BENCHMARK_REGISTER_F(TensorMatmul, Whole)
    ->Name("matmul/tensor_f16")
    ->Apply(HalfSizes)
    ->UseManualTime();

// Real data change more bits than whole numbers do, so they draw more power, and the clock falls.
BENCHMARK_DEFINE_F(TensorMatmul, Normal)(benchmark::State& state) {
  Multiply(state, Entries::kNormalHalves);
}
BENCHMARK_REGISTER_F(TensorMatmul, Normal)
    ->Name("matmul/tensor_f16_normal")
    ->Apply(HalfSizes)
    ->UseManualTime();

}  // namespace
}  // namespace clgauge
