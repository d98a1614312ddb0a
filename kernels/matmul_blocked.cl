// C = A * B in a GPU's shape. A group makes a tile of TILE_M x TILE_N results, and each of its
// work-items holds BLOCK_M x BLOCK_N of them in registers. Both operands are laid out with k as the
// row, PADDED x PADDED floats with zeros beyond N, so the product's loop has no bounds to check.

#define ITEMS (TILE_M / BLOCK_M * (TILE_N / BLOCK_N))
#define QUADS (PADDED / 4)

// Copies a 32 x 32 square into the padded layout.
kernel void pack(SLICED, global float* restrict out, global const float* restrict in,
                 const uint transposing) {
  local float square[32][33];
  const uint top = GROUP_ID / (PADDED / 32) * 32;
  const uint left = GROUP_ID % (PADDED / 32) * 32;
  UNROLLED for (uint first = 0; first < 32 * 32; first += ITEMS) {
    const uint y = (first + LOCAL_ID) / 32;
    const uint x = LOCAL_ID % 32;
    square[y][x] = top + y < N && left + x < N ? in[(size_t)(top + y) * N + left + x] : 0.0f;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (uint first = 0; first < 32 * 32; first += ITEMS) {
    const uint y = (first + LOCAL_ID) / 32;
    const uint x = LOCAL_ID % 32;
    if (transposing) {
      out[(size_t)(left + y) * PADDED + top + x] = square[x][y];
    } else {
      out[(size_t)(top + y) * PADDED + left + x] = square[y][x];
    }
  }
}

// A slab is DEPTH rows of an operand's tile. Local memory holds STAGES slabs of each operand: one
// in use, the others arriving.
#define SLAB(side) (DEPTH * (side) / 4)
#define EACH_QUAD(side) UNROLLED for (int q = 0; q < SLAB(side) / ITEMS; ++q)
#define SOURCE(from, side) (from + q * (ITEMS / ((side) / 4) * QUADS))
#define TARGET(slabs, side, stage) (slabs + LOCAL_ID + (stage)*SLAB(side) + q * ITEMS)

#if ASYNC
// NVIDIA's cp.async goes from global to local memory without passing through registers.
#define STAGES 3
#define COPY_ASYNC(to, from)                                                                    \
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((uint)(size_t)(to)), "l"(from) \
               : "memory")
#define REQUEST(stage)                                                                  \
  EACH_QUAD(TILE_M) COPY_ASYNC(TARGET(a_slabs, TILE_M, stage), SOURCE(a_from, TILE_M)); \
  EACH_QUAD(TILE_N) COPY_ASYNC(TARGET(b_slabs, TILE_N, stage), SOURCE(b_from, TILE_N)); \
  asm volatile("cp.async.commit_group;" ::: "memory")
#define RECEIVE(stage) asm volatile("cp.async.wait_group 1;" ::: "memory")
#define DRAIN asm volatile("cp.async.wait_all;" ::: "memory")

#else
#define STAGES 2
#define REQUEST(stage)                                     \
  EACH_QUAD(TILE_M) a_staged[q] = *SOURCE(a_from, TILE_M); \
  EACH_QUAD(TILE_N) b_staged[q] = *SOURCE(b_from, TILE_N)
#define RECEIVE(stage)                                              \
  EACH_QUAD(TILE_M) * TARGET(a_slabs, TILE_M, stage) = a_staged[q]; \
  EACH_QUAD(TILE_N) * TARGET(b_slabs, TILE_N, stage) = b_staged[q]
#define DRAIN
#endif

// 32 work-items form a 4 x 8 patch, and take interleaved quads, so that their reads are contiguous.
// Constant offsets from a pointer cost nothing; NVIDIA's compiler does not fold them into an index.
#define READ_ROW(slot, k)                                        \
  UNROLLED for (int i = 0; i < BLOCK_M / 4; ++i)                 \
      vstore4(a_at[(k) * (TILE_M / 4) + i * 4], i, a_row[slot]); \
  UNROLLED for (int j = 0; j < BLOCK_N / 4; ++j)                 \
      vstore4(b_at[(k) * (TILE_N / 4) + j * 8], j, b_row[slot]);

// Back and forth, so that each multiply-add shares an operand with the one before.
#define MULTIPLY_ROW(slot)                                  \
  UNROLLED for (int j = 0; j < BLOCK_N; ++j) {              \
    UNROLLED for (int step = 0; step < BLOCK_M; ++step) {   \
      const int i = j % 2 == 0 ? step : BLOCK_M - 1 - step; \
      sums[i][j] += a_row[slot][i] * b_row[slot][j];        \
    }                                                       \
  }

// `one` is 1. Were the sums stored as they are, each four would have to sit in aligned registers,
// in the same banks as the values of B that they meet, and nearly every multiply-add would stall.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply(
    SLICED, global float* restrict c, global const float4* restrict a_by_k,
    global const float4* restrict b_by_k, const float one) {
  local float4 a_slabs[STAGES * SLAB(TILE_M)];
  local float4 b_slabs[STAGES * SLAB(TILE_N)];
  const uint top = GROUP_ID / (PADDED / TILE_N) * TILE_M;
  const uint left = GROUP_ID % (PADDED / TILE_N) * TILE_N;
  const uint patches_across = TILE_N / (8 * BLOCK_N);
  const uint a_quad = LOCAL_ID / 32 / patches_across * BLOCK_M + LOCAL_ID % 32 / 8;
  const uint b_quad = LOCAL_ID / 32 % patches_across * (2 * BLOCK_N) + LOCAL_ID % 8;
  global const float4* a_from =
      a_by_k + LOCAL_ID / (TILE_M / 4) * QUADS + top / 4 + LOCAL_ID % (TILE_M / 4);
  global const float4* b_from =
      b_by_k + LOCAL_ID / (TILE_N / 4) * QUADS + left / 4 + LOCAL_ID % (TILE_N / 4);
  float4 a_staged[SLAB(TILE_M) / ITEMS];
  float4 b_staged[SLAB(TILE_N) / ITEMS];
  float a_row[2][BLOCK_M];
  float b_row[2][BLOCK_N];
  float sums[BLOCK_M][BLOCK_N] = {{0.0f}};

  UNROLLED for (int ahead = 0; ahead < STAGES - 1; ++ahead) {
    REQUEST(ahead);
    a_from += DEPTH * QUADS;
    b_from += DEPTH * QUADS;
  }
  RECEIVE(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  uint stage = 0;
  uint free_stage = STAGES - 1;
  local const float4* a_at = a_slabs + a_quad;
  local const float4* b_at = b_slabs + b_quad;
  READ_ROW(0, 0)
#pragma unroll 1
  for (uint wanted = (STAGES - 1) * DEPTH; wanted < PADDED + (STAGES - 1) * DEPTH;
       wanted += DEPTH) {
    // Past the end the last slab is fetched again, which is cheaper than a branch around it.
    const uint skip = wanted + DEPTH < PADDED ? DEPTH * QUADS : 0;
    REQUEST(free_stage);
    UNROLLED for (int k = 0; k < DEPTH - 2; k += 2){
        READ_ROW(1, k + 1) MULTIPLY_ROW(0) READ_ROW(0, k + 2) MULTIPLY_ROW(1)} a_from += skip;
    b_from += skip;
    READ_ROW(1, DEPTH - 1)
    MULTIPLY_ROW(0)
    free_stage = stage;
    stage = stage == STAGES - 1 ? 0 : stage + 1;
    a_at = a_slabs + a_quad + stage * SLAB(TILE_M);
    b_at = b_slabs + b_quad + stage * SLAB(TILE_N);
    RECEIVE(stage);
    barrier(CLK_LOCAL_MEM_FENCE);
    READ_ROW(0, 0)
    MULTIPLY_ROW(1)
  }
  DRAIN;

  UNROLLED for (int i = 0; i < BLOCK_M; ++i) {
    const uint row = top + (a_quad + i / 4 * 4) * 4 + i % 4;
    UNROLLED for (int j = 0; j < BLOCK_N / 4; ++j) {
      const uint column = left + (b_quad + j * 8) * 4;
      global float* to = c + (size_t)row * N + column;
#if N == PADDED
      *(global float4*)to = vload4(j, sums[i]) * one;
#else
      UNROLLED for (int lane = 0; lane < 4; ++lane) {
        if (row < N && column + lane < N) to[lane] = sums[i][4 * j + lane];
      }
#endif
    }
  }
}
