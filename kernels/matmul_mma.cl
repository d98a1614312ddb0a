// C = A * B for halves, with float sums, by NVIDIA's mma.sync instruction. A work-group computes a
// tile of 128 x 128 results, and copies the operands to local memory asynchronously while it
// multiplies. The operands are PADDED x PADDED, with zeros beyond N. A is stored by rows and B by
// columns.

#define TILE_M 128
#define TILE_N 128
#define TILES(side) ((PADDED + (side)-1) / (side))
#define COPY(to, from) \
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory")

// Returns the corner of the work-group's tile, as (column, row). The tiles are numbered down the
// columns of a band of 2048 rows, so that groups that run at the same time share parts of both
// operands in the cache.
uint2 OwnCorner(uint group) {
  const uint band = 2048 / TILE_M;
  const uint first = group / (band * TILES(TILE_N)) * band;
  const uint in_band = group % (band * TILES(TILE_N));
  const uint rows = min(band, TILES(TILE_M) - first);
  return (uint2)(in_band / rows * TILE_N, (first + in_band % rows) * TILE_M);
}

// A tile that would overhang the matrix is moved back to end at its edge, so that no load needs a
// bounds check.
uint2 MovedCorner(uint2 own) {
  return (uint2)(min(own.x, (uint)(PADDED - TILE_N)), min(own.y, (uint)(PADDED - TILE_M)));
}

// Stores two neighbouring sums at `first` + `step`, where `first` is the place of the work-item's
// first sum. Leaves out sums that are beyond the matrix, or before `own`, the tile's corner before
// it was moved back.
void StorePair(global float* c, uint2 own, uint2 first, uint2 step, float left, float right) {
  const uint2 at = first + step;
  global float* to = c + (size_t)first.y * N + first.x + (step.y * N + step.x);
  if (N % TILE_M != 0 && (at.y < own.y || at.y >= N)) return;
  if (N % TILE_N != 0 && (at.x < own.x || at.x >= N)) return;
  if (N % 2 == 0) {
    *(global float2*)to = (float2)(left, right);
  } else {
    to[0] = left;
    if (at.x + 1 < N) to[1] = right;
  }
}

// Each of four warps computes 64 x 64 results. Local memory holds two slabs, each with the operands
// for DEPTH values of k: one is in use while the other is loaded.
#define DEPTH 32
// A slab has a line for each row of the tile, and then one for each column. The pitch counts pieces
// of eight halves. Each line is padded by one piece, so that neighbouring lines start in different
// banks.
#define PITCH (DEPTH / 8 + 1)
#define SLAB_PIECES ((TILE_M + TILE_N) * PITCH)

void RequestSlab(uint slab, global const ushort* a, global const ushort* b) {
  UNROLLED for (int part = 0; part < 4; ++part) {
    const uint line = part * 32 + LOCAL_ID / 4, piece = LOCAL_ID % 4;
    COPY(slab + 16 * (line * PITCH + piece), a + line * PADDED + piece * 8);
    COPY(slab + 16 * ((TILE_M + line) * PITCH + piece), b + line * PADDED + piece * 8);
  }
}

#define LOAD_SQUARE(words, from)                                                  \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])   \
               : "r"(from)                                                        \
               : "memory")

kernel __attribute__((reqd_work_group_size(128, 1, 1))) void multiply(
    SLICED, global float* restrict c, global const ushort* restrict a,
    global const ushort* restrict b) {
  local uint4 memory[2 * SLAB_PIECES];
  const uint slabs = (uint)(size_t)memory;
  const uint2 own = OwnCorner(GROUP_ID);
  const uint2 corner = MovedCorner(own);
  const uint warp_top = LOCAL_ID / 64 * 64;
  const uint warp_left = LOCAL_ID / 32 % 2 * 64;
  // For ldmatrix, each lane gives the address of one line of eight halves in a 16 x 16 square.
  const uint my_piece = LOCAL_ID % 16 * PITCH + LOCAL_ID % 32 / 16;
  a += (size_t)corner.y * PADDED;
  b += (size_t)corner.x * PADDED;
  RequestSlab(slabs, a, b);

  float d[128] = {0};
#pragma unroll 1
  for (uint slab = 0; slab < PADDED / DEPTH; ++slab) {
    asm volatile("cp.async.wait_all;" ::: "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
    a += DEPTH;
    b += DEPTH;
    if (slab + 1 < PADDED / DEPTH) RequestSlab(slabs + (slab + 1) % 2 * 16 * SLAB_PIECES, a, b);
    const uint at = slabs + 16 * (slab % 2 * SLAB_PIECES + my_piece);
    UNROLLED for (int k = 0; k < DEPTH; k += 16) {
      uint of_a[4][4];
      uint of_b[4][4];
      UNROLLED for (int i = 0; i < 4; ++i) {
        LOAD_SQUARE(of_a[i], at + 16 * ((warp_top + 16 * i) * PITCH + k / 8));
        LOAD_SQUARE(of_b[i], at + 16 * ((TILE_M + warp_left + 16 * i) * PITCH + k / 8));
      }
      UNROLLED for (int i = 0; i < 4; ++i) {
        UNROLLED for (int j = 0; j < 8; ++j) {
          asm volatile(
              "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
              "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
              : D4(32 * i + 4 * j)
              : "r"(of_a[i][0]), "r"(of_a[i][1]), "r"(of_a[i][2]), "r"(of_a[i][3]),
                "r"(of_b[j / 2][j % 2]), "r"(of_b[j / 2][j % 2 + 2]));
        }
      }
    }
  }
  const uint2 first = corner + (uint2)(warp_left + LOCAL_ID % 4 * 2, warp_top + LOCAL_ID % 32 / 4);
  UNROLLED for (int i = 0; i < 128; i += 2) {
    StorePair(c, own, first, (uint2)(i % 32 / 4 * 8, i / 32 * 16 + i % 4 * 4), d[i], d[i + 1]);
  }
}
