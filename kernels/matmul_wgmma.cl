// C = A * B for halves, with float sums, on Hopper's matrix units. The operands are PADDED x
// PADDED, with zeros beyond N. A is stored by rows and B by columns. A tile's columns are then
// whole lines of B, so TILE_N can be any multiple of 8. The last tiles may read past an operand, so
// the buffers hold extra rows of A and columns of B, with arbitrary values.
//
// A work-group stays on its compute unit for ROUNDS tiles of TILE_M x TILE_N results. Every 128
// work-items compute 64 rows of a tile with wgmma instructions, for which the host defines SUMS and
// WGMMA. Three things keep the matrix units busy:
//
// - The tensor memory accelerator (TMA) copies the operands to local memory, STAGES - 1 slabs
//   ahead. A slab is the part of A and of B that a tile needs for DEPTH values of k.
// - A finished tile moves to spare registers, and is stored bit by bit during the next one. If all
//   the units stored their tiles at once, they would wait about 4 us for the L2 cache each time.
// - In the last tile, the upper 64 rows finish first, and are stored while the others are computed.
//
// cuBLAS also shares each load between two compute units. That takes a launch in clusters, and the
// OpenCL driver ignores a kernel's request for one. But neighbouring groups run on neighbouring
// units, and are served faster if they load the same boxes: see Corner.

#define DEPTH 64
#define SLABS (PADDED / DEPTH)
#define WARPS (TILE_M / 16)
#define LANE (LOCAL_ID % 32)
#define DOWN ((N + TILE_M - 1) / TILE_M)
#define ACROSS ((N + TILE_N - 1) / TILE_N)

// Local memory is used in lines of 128 bytes. The TMA and the matrix units swizzle them: a line's
// eight 16-byte pieces are permuted according to its number.
#define LINE 128
// A slab consists of a box of A and a box of B, with a line for each of the tile's rows and
// columns. Warp 0 requests the first box, and warp 1 the second.
#define SLAB_BYTES ((TILE_M + TILE_N) * LINE)
// A warp stores its results in chunks of 16 x 32, through two buffers that it uses in turn. If
// TILE_N is no multiple of 32, the last chunk is narrower.
#define CHUNK_BYTES (16 * LINE)
#define CHUNKS ((TILE_N + 31) / 32)
#define CHUNKS_AT_ONCE 2
#define LEAST(a, b) ((a) < (b) ? (a) : (b))
// The stages have 192 KiB beside those buffers. More than six were no faster.
#define STAGES LEAST(192 * 1024 / SLAB_BYTES, LEAST(SLABS, 6))

// The layout of local memory. The swizzle needs a start at a multiple of eight lines.
#define START_OF_BUFFERS (STAGES * SLAB_BYTES)
#define START_OF_BARRIERS (START_OF_BUFFERS + 2 * WARPS * CHUNK_BYTES)
#define LOCAL_BYTES (START_OF_BARRIERS + 8 * STAGES + 8 * LINE)

#define INLINE __attribute__((always_inline))

// Returns a tile's corner, as (column, row). The tiles are numbered down the columns of a band of
// BAND tiles, so that groups that run at the same time share parts of both operands in the cache.
uint2 Corner(uint tile) {
  const uint first = tile / (BAND * ACROSS) * BAND;
  const uint in_band = tile % (BAND * ACROSS);
  const uint rows = min((uint)BAND, DOWN - first);
  return (uint2)(in_band / rows * TILE_N, (first + in_band % rows) * TILE_M);
}

// What a warp knows that never changes.
typedef struct {
  uint number;
  uint memory;  // The aligned start of local memory.
  ulong maps;   // The address of A's map, which B's and C's follow.
  uint end;     // The group's tiles have lower numbers than this.
} Warp;

// The next slab that a warp will request.
typedef struct {
  uint tile, slab, stage;
  uint place;  // The tile's first row for the box of A, or its first column for the box of B.
} Cursor;

INLINE uint PlaceOfBox(Warp warp, uint tile) {
  const uint2 corner = Corner(min(tile, warp.end - 1));
  return warp.number == 0 ? corner.y : corner.x;
}

// Each stage has a barrier in local memory, whose phase changes when both boxes have arrived.
INLINE uint BarrierOf(Warp warp, uint stage) { return warp.memory + START_OF_BARRIERS + 8 * stage; }

INLINE void RequestSlab(Warp warp, Cursor* next) {
  if (warp.number >= 2 || next->tile >= warp.end) return;
  if (LANE == 0) {
    const uint box = warp.memory + next->stage * SLAB_BYTES + warp.number * TILE_M * LINE;
    const uint arrived = BarrierOf(warp, next->stage);
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(arrived),
                 "r"(warp.number == 0 ? TILE_M * LINE : TILE_N * LINE)
                 : "memory");
    const ulong map = warp.maps + warp.number * MAP_BYTES;
    // If the groups that run at once cover a whole band, they soon finish with its rows of A, while
    // the next band needs all of B again. So A, which warp 0 loads, should leave the cache first.
    if (ROUNDS > 1 && BAND * ACROSS <= GROUPS_AT_ONCE && warp.number == 0) {
      LOAD_BOX_TO_EVICT(box, map, next->slab * DEPTH, next->place, arrived);
    } else {
      LOAD_BOX(box, map, next->slab * DEPTH, next->place, arrived);
    }
  }
  if (++next->stage == STAGES) next->stage = 0;
  if (++next->slab < SLABS) return;
  next->slab = 0;
  next->tile += GROUPS_AT_ONCE;
  next->place = PlaceOfBox(warp, next->tile);
}

// Builds wgmma's descriptor of a matrix in local memory. Its fields, in 16-byte units, are the
// address and the distance between sets of eight lines. The top bits select the swizzle.
ulong Descriptor(uint address) { return address / 16 | (ulong)(8 * LINE / 16) << 32 | 1UL << 62; }

// The next three functions store a chunk of the warp's 16 rows. A lane has the sums of two
// neighbouring columns in every eight, in two rows that are eight apart.

INLINE void StoreDirectly(global float* c, uint2 corner, const float* sums, int columns) {
  corner += (uint2)(LANE % 4 * 2, LANE / 4);
  c += (size_t)corner.y * N + corner.x;
  UNROLLED for (int i = 0; i < 16; i += 2) {
    const uint x = i / 4 * 8, y = i % 4 * 4;
    if (x >= columns || corner.x + x >= N || corner.y + y >= N) continue;
    if (N % 2 == 0) {
      *(global float2*)(c + y * N + x) = (float2)(sums[i], sums[i + 1]);
    } else {
      c[y * N + x] = sums[i];
      if (corner.x + x + 1 < N) c[y * N + x + 1] = sums[i + 1];
    }
  }
}

// Stores a chunk by way of local memory. `turn` says which of the warp's two buffers is next.
INLINE void StoreThroughTma(Warp warp, uint* turn, uint2 corner, const float* sums) {
  const uint buffer = warp.memory + START_OF_BUFFERS + (2 * warp.number + *turn) * CHUNK_BYTES;
  *turn ^= 1;
  asm volatile("cp.async.bulk.wait_group.read 1;" ::: "memory");
  asm volatile("bar.warp.sync -1;" ::: "memory");
  const uint own = buffer + LANE / 4 * LINE + (LANE % 4 / 2 ^ LANE / 4) * 16 + LANE % 2 * 8;
  UNROLLED for (int i = 0; i < 16; i += 2) {
    asm volatile("st.shared.v2.f32 [%0], {%1, %2};" ::"r"((own ^ i / 4 * 32) + i % 4 * 4 * LINE),
                 "f"(sums[i]), "f"(sums[i + 1])
                 : "memory");
  }
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  asm volatile("bar.warp.sync -1;" ::: "memory");
  if (LANE == 0) {  // The TMA leaves out what is beyond the matrix.
    asm volatile(
        "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" ::"l"(
            warp.maps + 2 * MAP_BYTES),
        "r"(corner.x), "r"(corner.y), "r"(buffer)
        : "memory");
  }
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

// Stores columns 32 * chunk onwards of the warp's rows. Those rows start at `corner` in C.
INLINE void StoreChunk(Warp warp, uint* turn, global float* c, uint2 corner, const float* sums,
                       int chunk) {
  corner.x += 32 * chunk;
  sums += 16 * chunk;
  const int columns = LEAST(32, TILE_N - 32 * chunk);
  // The TMA stores whole boxes, and needs rows that start at multiples of 16 bytes.
  if (columns == 32 && N % 4 == 0) {
    StoreThroughTma(warp, turn, corner, sums);
  } else {
    StoreDirectly(c, corner, sums, columns);
  }
}

kernel __attribute__((reqd_work_group_size(2 * TILE_M, 1, 1))) void multiply(
    SLICED, global float* c, global const ushort* a, global const ushort* b,
    const TensorMaps maps) {
  local uchar memory[LOCAL_BYTES] __attribute__((aligned(16)));
  const uint first =
      GROUP_ID / GROUPS_AT_ONCE * GROUPS_AT_ONCE * ROUNDS + GROUP_ID % GROUPS_AT_ONCE;
  Warp warp = {.memory = ((uint)(size_t)memory + 8 * LINE - 1) & 0x3FC00,
               .end = min((uint)(DOWN * ACROSS), first + GROUPS_AT_ONCE * ROUNDS)};
  // This tells the compiler that all lanes have the same value.
  asm volatile("shfl.sync.idx.b32 %0, %1, 0, 31, -1;" : "=r"(warp.number) : "r"(LOCAL_ID / 32));
  FIND_MAPS(warp.maps, "multiply_param_4");
  if (LANE == 0 && warp.number < 3) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(warp.maps + warp.number * MAP_BYTES));
  }
  if (!IS_MAP_OF(maps, 0, a) || !IS_MAP_OF(maps, 1, b) || !IS_MAP_OF(maps, 2, c)) return;
  if (LOCAL_ID < STAGES) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 2;" ::"r"(BarrierOf(warp, LOCAL_ID))
                 : "memory");
  }
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
  Cursor next = {first, 0, 0, PlaceOfBox(warp, first)};
  UNROLLED for (int i = 1; i < STAGES; ++i) RequestSlab(warp, &next);

  float held[TILE_N / 2];  // The previous tile's sums, and its corner for this warp.
  uint2 corner;
  uint stage = 0, phase = 0, turn = 0;
#pragma unroll 1
  for (uint tile = first;; tile += GROUPS_AT_ONCE) {
    const bool is_last = ROUNDS == 1 || tile + GROUPS_AT_ONCE >= warp.end;
    float d[TILE_N / 2] = {0};
#if ROUNDS == 1 && SLABS <= 32  // This makes a product of size 1024 4% faster.
#pragma unroll
#else
#pragma unroll 1
#endif
    for (uint slab = 0; slab < SLABS; ++slab) {
      // Near the end of the last tile, the warps of the lower 64 rows pause until the upper warps
      // have issued their last wgmma. They first arrive at barrier 0, so that the upper warps can
      // pass it and request the final slab.
      const bool gives_way = is_last && slab == SLABS - STAGES && WARPS == 8 && warp.number >= 4;
      if (gives_way) {
        asm volatile(HOPPER "wgmma.wait_group.sync.aligned 0;" ::: "memory");
        asm volatile("bar.arrive 0, 256;" ::: "memory");
        asm volatile("bar.sync 1, 256;" ::: "memory");
      }
      asm volatile(
          "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; "
          "@!done bra again; }" ::"r"(BarrierOf(warp, stage)),
          "r"(phase)
          : "memory");
      const uint boxes = warp.memory + stage * SLAB_BYTES;
      const ulong of_a = Descriptor(boxes + warp.number / 4 * 64 * LINE);
      const ulong of_b = Descriptor(boxes + TILE_M * LINE);
      asm volatile(HOPPER "wgmma.fence.sync.aligned;" : SUMS : : "memory");
      UNROLLED for (int k = 0; k < DEPTH; k += 16) {
        asm volatile(HOPPER WGMMA ", 1, 1, 1, 0, 0;"
                     : SUMS
                     : "l"(of_a + k * 2 / 16), "l"(of_b + k * 2 / 16));
      }
      asm volatile(HOPPER "wgmma.commit_group.sync.aligned;" ::: "memory");
      // Once every warp has finished with the slab before this one, its stage is free.
      asm volatile(HOPPER "wgmma.wait_group.sync.aligned 1;" ::: "memory");
      if (!gives_way && !(is_last && slab > SLABS - STAGES)) {
        asm volatile("bar.sync 0, %0;" ::"n"(2 * TILE_M) : "memory");
      }
      RequestSlab(warp, &next);
      if (++stage == STAGES) stage = 0, phase ^= 1;

      UNROLLED for (int chunk = CHUNKS_AT_ONCE; chunk < CHUNKS; ++chunk) {
        if (tile != first && slab == (chunk - 1) * SLABS / CHUNKS) {
          StoreChunk(warp, &turn, c, corner, held, chunk);
        }
      }
    }
    if (is_last && WARPS == 8 && warp.number < 4) asm volatile("bar.arrive 1, 256;" ::: "memory");
    corner = Corner(tile) + (uint2)(0, 16 * warp.number);
    asm volatile(HOPPER "wgmma.wait_group.sync.aligned 0;" : SUMS : : "memory");
    UNROLLED for (int chunk = 0; chunk < CHUNKS; ++chunk) {
      if (chunk < CHUNKS_AT_ONCE || is_last) {
        StoreChunk(warp, &turn, c, corner, d, chunk);
      }
    }
    if (is_last) break;
    UNROLLED for (int i = 0; i < TILE_N / 2; ++i) held[i] = d[i];
  }
  // Local memory must outlast the TMA's reads of it.
  asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}
