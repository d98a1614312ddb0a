// The product of two square matrices, from the textbook's kernel to one tuned for the device.
#include <algorithm>

#include "bench/shared/matrices.h"
#include "kernels/matmul.cl.h"
#include "kernels/matmul_blocked.cl.h"
#include "kernels/matmul_packed.cl.h"
#include "support/measure/catalogue.h"

namespace clgauge {
namespace {

Pass ByTiles(Session& session, const Matrices& m, uint64_t block) {
  uint64_t side = 16;
  while (side * side > session.device().max_group_size) side /= 2;
  const cl::Kernel kernel =
      session.Kernel({kernels::matmul, {{"SIDE", side}, {"BLOCK", block}}}, "tiled");
  session.RequireGroupSize(kernel, side * side);
  const uint64_t across = DivideUp(m.n, side * block);
  return Pass(kernel, across * across, side * side, m.c->buffer(), m.a.device, m.b.device,
              KernelCount(m.n));
}

class TextbookMatmul : public DeviceFixture {
 public:
  TextbookMatmul(Session& session, std::string rung, uint64_t n)
      : DeviceFixture(session), rung_(std::move(rung)), m_(session, n) {}

  Workload Prepare(const Trial& /*trial*/) override {
    return KernelWorkload(session(), m_.WorkOfProduct(device()), LaunchOfRung());
  }

 private:
  Launch LaunchOfRung() {
    const Buffer& c = m_.c->buffer();
    if (rung_ == "naive") return m_.LaunchOf({ByElements("naive", c, m_.a.device, m_.b.device)});
    if (rung_ != "transposed")
      return m_.LaunchOf({ByTiles(session(), m_, rung_ == "tiled" ? 1 : 4)});
    const OutputPtr turned = MakeScratch(session(), c.bytes);
    return m_.LaunchOf({ByElements("transpose", turned->buffer(), m_.b.device),
                        ByElements("transposed", c, m_.a.device, turned->buffer())},
                       {turned});
  }

  template <typename... Buffers>
  Pass ByElements(const char* name, const Buffers&... buffers) {
    const cl::Kernel kernel = session().Kernel({kernels::matmul}, name);
    const size_t group_size = session().GroupSize(kernel, device().IsCpu() ? 64 : 256);
    return Pass(kernel, m_.n * DivideUp(m_.n, group_size), group_size, buffers...,
                KernelCount(m_.n));
  }

  std::string rung_;
  Matrices m_;
};

struct MatmulTile {
  const char* name;
  uint64_t block_m;  // A work-item's results.
  uint64_t block_n;
  uint64_t tile_m = 0;  // A group's; 0 for a CPU's shape, whose groups are one work-item.
  uint64_t tile_n = 0;
  uint64_t depth = 0;
  bool async = false;
};

// In the order of trial. A CPU's fill the registers of AVX2, AVX-512 and 128-bit units.
constexpr MatmulTile kMatmulTiles[] = {
    {"128x128_8x16_async", 8, 16, 128, 128, 8, true},
    {"128x128_8x8", 8, 8, 128, 128, 16},

    {"64x64_4x4", 4, 4, 64, 64, 16},
    {"32x32_4x4", 4, 4, 32, 32, 8},
    {"packed_6x16", 6, 16},
    {"packed_12x32", 12, 32},
    {"packed_4x16", 4, 16},
};

// The rung "tiled". For the smallest matrices a GPU takes longer to launch the packing than to
// multiply.
constexpr const char* kUnpackedTile = "16x16_1x1";

class TunedMatmul : public DeviceFixture {
 public:
  TunedMatmul(Session& session, uint64_t n) : DeviceFixture(session), m_(session, n) {}

  Workload Prepare(const Trial& trial) override {
    if (trial.variant["tile"] == kUnpackedTile) {
      return KernelWorkload(session(), m_.WorkOfProduct(device()),
                            m_.LaunchOf({ByTiles(session(), m_, 1)}));
    }
    const MatmulTile& tile =
        *std::find_if(std::begin(kMatmulTiles), std::end(kMatmulTiles),
                      [&](const MatmulTile& known) { return trial.variant["tile"] == known.name; });
    return KernelWorkload(session(), m_.WorkOfProduct(device()),
                          tile.tile_m == 0 ? Packed(tile) : Blocked(tile));
  }

 private:
  Launch Packed(const MatmulTile& tile) {
    const uint64_t n = m_.n;
    const uint64_t span = std::max<uint64_t>(1, 256 * kKiB / (n * tile.block_n * sizeof(float)));
    const ProgramSpec program{kernels::matmul_packed,
                              {{"ROWS", tile.block_m}, {"COLUMNS", tile.block_n}}};
    const uint64_t down = DivideUp(n, tile.block_m);
    const uint64_t across = DivideUp(n, tile.block_n);
    const OutputPtr a = MakeScratch(session(), down * tile.block_m * n * sizeof(float));
    const OutputPtr b = MakeScratch(session(), across * tile.block_n * n * sizeof(float));
    return m_.LaunchOf(
        {Pass(session().Kernel(program, "pack_a"), down, 1, a->buffer(), m_.a.device,
              KernelCount(n)),
         Pass(session().Kernel(program, "pack_b"), across, 1, b->buffer(), m_.b.device,
              KernelCount(n)),
         Pass(session().Kernel(program, "multiply"), down * DivideUp(across, span), 1,
              m_.c->buffer(), a->buffer(), b->buffer(), KernelCount(n), KernelCount(span))},
        {a, b});
  }

  Launch Blocked(const MatmulTile& tile) {
    const size_t items = tile.tile_m / tile.block_m * (tile.tile_n / tile.block_n);
    session().RequireGroup(
        items, (tile.async ? 3 : 2) * tile.depth * (tile.tile_m + tile.tile_n) * sizeof(float));
    if (tile.async && device().nvidia_capability < 80) {
      throw Skip(SkipKind::kUnsupported, "needs an NVIDIA GPU of compute capability 8.0 or later");
    }
    const uint64_t padded = RoundUp(m_.n, std::max(tile.tile_m, tile.tile_n));
    const ProgramSpec program{kernels::matmul_blocked,
                              {{"N", m_.n},
                               {"PADDED", padded},
                               {"TILE_M", tile.tile_m},
                               {"TILE_N", tile.tile_n},
                               {"BLOCK_M", tile.block_m},
                               {"BLOCK_N", tile.block_n},
                               {"DEPTH", tile.depth},
                               {"ASYNC", tile.async ? 1 : 0}}};
    const auto kernel = [&](const char* name) {
      cl::Kernel made = session().Kernel(program, name);
      session().RequireGroupSize(made, items);
      return made;
    };
    Launch launch = m_.LaunchOf({});
    const auto packed = [&](const Input& operand, cl_uint transposing) {
      launch.scratch.push_back(MakeScratch(session(), padded * padded * sizeof(float)));
      const Buffer& buffer = launch.scratch.back()->buffer();
      launch.passes.emplace_back(kernel("pack"), padded / 32 * (padded / 32), items, buffer,
                                 operand.device, transposing);
      return buffer;
    };
    const Buffer a = packed(m_.a, 1);
    const Buffer b = padded == m_.n ? m_.b.device : packed(m_.b, 0);
    launch.passes.emplace_back(kernel("multiply"), padded / tile.tile_m * (padded / tile.tile_n),
                               items, m_.c->buffer(), a, b, 1.0F);
    return launch;
  }

  Matrices m_;
};

const Family kMatmul([](Catalogue& catalogue) {
  Axis tiles{.name = "tile"};
  for (const MatmulTile& tile : kMatmulTiles)
    (tile.tile_m == 0 ? tiles.on_cpu : tiles.on_gpu).emplace_back(tile.name);
  tiles.on_gpu.emplace_back(kUnpackedTile);
  const Settings& settings = catalogue.settings();
  for (const uint64_t n : MatrixSizes(settings)) {
    const bool in_overview = n == 1024 || settings.size;
    for (const std::string rung : {"naive", "transposed", "tiled", "register_tiled"}) {
      catalogue.Add<TextbookMatmul>(fmt::format("matmul/{}/n:{}", rung, n), rung, n)
          .SizeAtMost(kLargestMatrix)
          .InOverview(in_overview && rung == "naive");
    }
    catalogue.Add<TunedMatmul>(fmt::format("matmul/tuned/n:{}", n), n)
        .TunedOver({tiles})
        .SizeAtMost(kLargestMatrix)
        .InOverview(in_overview || n == 4096);
  }
});

}  // namespace
}  // namespace clgauge
