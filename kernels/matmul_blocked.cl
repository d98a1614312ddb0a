// The tuned GPU kernel for C = A * B, on N x N matrices. It computes the rows from FIRST_ROW down.
// To keep the arithmetic units busy, it reuses each loaded value many times, and loads the next
// values while it multiplies the current ones.
//
// A work-group computes a tile of TILE_M x TILE_N results, and each work-item keeps a block of
// BLOCK_M x BLOCK_N sums in registers. The work-items form TEAMS teams. Every team covers the whole
// tile for its own share of k ("split-k"), and the teams' sums are added at the end. For example,
// 64x128_8x16_k4 has a 64 x 128 tile, 8 x 16 blocks, and 4 teams of 64 work-items.
//
// The main loop checks no bounds. Instead, tiles that would overhang the matrix are moved back to
// end at its edge, and the first slab (defined below) begins before k = 0, where it is filled with
// zeros. If the matrix is smaller than the tile, its last row and column are repeated.

#define TEAM_ITEMS (TILE_M / BLOCK_M * (TILE_N / BLOCK_N))
#define ITEMS (TEAMS * TEAM_ITEMS)

// A slab is the part of A and of B that the work-group needs for SLAB_DEPTH values of k, stored
// with one row for each k. Local memory holds STAGES slabs: one is in use while the others are
// loaded. LEAD is the number of rows of zeros before k = 0.
#define SLAB_DEPTH (TEAMS * DEPTH)
#define SLABS ((N + SLAB_DEPTH - 1) / SLAB_DEPTH)
#define LEAD (SLABS * SLAB_DEPTH - N)
#define A_PITCH (TILE_M + 4)  // Padded, so that transposing A causes no bank conflicts.
#define SLAB_FLOATS (SLAB_DEPTH * (A_PITCH + TILE_N))

// The work-group loads A in patches of A_ROWS rows by A_RUN floats, and B in patches of B_ROWS
// rows. A "piece" is the part of one patch that one work-item loads.
#define A_RUN (ITEMS > 8 * TILE_M ? ITEMS / TILE_M : 8)
#define A_ROWS (ITEMS / A_RUN)
#define A_PIECES (SLAB_DEPTH * TILE_M / ITEMS)
#define A_K(piece) ((piece) % (SLAB_DEPTH / A_RUN) * A_RUN)
#define A_ROW(piece) ((piece) / (SLAB_DEPTH / A_RUN) * A_ROWS)
#if N % 4 == 0
#define B_RUN 4
typedef float4 PieceOfB;
#else
#define B_RUN 1
typedef float PieceOfB;
#endif
#define B_ROWS (ITEMS * B_RUN / TILE_N)
#define B_PIECES (SLAB_DEPTH / B_ROWS)

#define EACH_OF_A UNROLLED for (int piece = 0; piece < A_PIECES; ++piece)
#define EACH_OF_B UNROLLED for (int piece = 0; piece < B_PIECES; ++piece)
#define ROWS_DOWN(rows) (N < TILE_M ? min(rows, N - 1 - a_m) : (rows))
#define A_SOURCE (a_from + ROWS_DOWN(A_ROW(piece)) * N + A_K(piece))
#define B_SOURCE ((global const PieceOfB*)(b_from + piece * B_ROWS * N))
#define A_TARGET(stage) (a_to + (stage)*SLAB_FLOATS + A_K(piece) * A_PITCH + A_ROW(piece))
#define B_TARGET(stage) ((local PieceOfB*)(b_to + (stage)*SLAB_FLOATS + piece * B_ROWS * TILE_N))

#if ASYNC
// NVIDIA's cp.async goes from global to local memory without passing through registers.
#define STAGES 3
#define COPY_1 "cp.async.ca.shared.global [%0], [%1], 4;"
#define COPY_4 "cp.async.cg.shared.global [%0], [%1], 16;"
#define COPY(floats, to, from) \
  asm volatile(PASTE(COPY_, floats)::"r"((uint)(size_t)(to)), "l"(from) : "memory")
#define REQUEST(stage)                              \
  EACH_OF_A COPY(1, A_TARGET(stage), A_SOURCE);     \
  EACH_OF_B COPY(B_RUN, B_TARGET(stage), B_SOURCE); \
  asm volatile("cp.async.commit_group;" ::: "memory")
#define RECEIVE(stage) asm volatile("cp.async.wait_group 1;" ::: "memory")
#define DRAIN asm volatile("cp.async.wait_all;" ::: "memory")

#else
#define STAGES 2
#define REQUEST(stage)                   \
  EACH_OF_A a_staged[piece] = *A_SOURCE; \
  EACH_OF_B b_staged[piece] = *B_SOURCE
#define RECEIVE(stage)                          \
  EACH_OF_A* A_TARGET(stage) = a_staged[piece]; \
  EACH_OF_B* B_TARGET(stage) = b_staged[piece]
#define DRAIN
#endif

// Advances the source pointers to `slab`. Past the end of k, the last slab is loaded again, which
// is cheaper than a branch around the load.
#define STEP_TO(slab)                        \
  a_from += (slab) < SLABS ? SLAB_DEPTH : 0; \
  b_from += (slab) < SLABS ? SLAB_DEPTH * N : 0

// If the matrix has only one slab, that slab may begin before k = 0, so it must not be loaded again
// by these unchecked loads.
#define REQUEST_SLAB(stage) \
  if (SLABS > 1) {          \
    REQUEST(stage);         \
  }

// Reads a work-item's values of A and B for one k from local memory into registers. Every 32
// work-items form a 4 x 8 patch and take interleaved quads (runs of four floats), so that their
// reads are contiguous. The offsets are added to pointers, where a constant offset costs nothing;
// NVIDIA's compiler does not fold constants into an index.
#define READ_ROW(slot, k)                                         \
  UNROLLED for (int i = 0; i < BLOCK_M / 4; ++i)                  \
      vstore4(a_at[(k) * (A_PITCH / 4) + i * 4], i, a_row[slot]); \
  UNROLLED for (int j = 0; j < BLOCK_N / 4; ++j)                  \
      vstore4(b_at[(k) * (TILE_N / 4) + j * 8], j, b_row[slot]);

// Adds the products for one k to the block. The inner loop runs forwards and backwards in turn, so
// that each multiply-add shares an operand with the one before.
#define MULTIPLY_ROW(slot)                                  \
  UNROLLED for (int j = 0; j < BLOCK_N; ++j) {              \
    UNROLLED for (int step = 0; step < BLOCK_M; ++step) {   \
      const int i = j % 2 == 0 ? step : BLOCK_M - 1 - step; \
      sums[i][j] += a_row[slot][i] * b_row[slot][j];        \
    }                                                       \
  }

#define QUADS_IN_ROW (BLOCK_N / 4)
#define QUADS (BLOCK_M * QUADS_IN_ROW)
#define SUM_QUAD(quad) (vload4((quad) % QUADS_IN_ROW, sums[(quad) / QUADS_IN_ROW]) * one)

// Stores one quad of the block whose corner is at `block`, as (column, row). A tile that was moved
// back overlaps its neighbour, and there both store the same values.
void StoreQuad(global float* c, uint2 block, uint quad, float4 value) {
  const uint down = quad / QUADS_IN_ROW / 4 * 16 + quad / QUADS_IN_ROW % 4;
  const uint across = quad % QUADS_IN_ROW * 32;
  if (N < TILE_M && block.y + down >= N) return;
  global float* to = c + (size_t)block.y * N + block.x + (down * N + across);
#if N % 4 == 0
  if (N >= TILE_N || block.x + across < N) *(global float4*)to = value;
#else
  const float lanes[4] = {value.x, value.y, value.z, value.w};
  UNROLLED for (int lane = 0; lane < 4; ++lane) {
    if (N >= TILE_N || block.x + across + lane < N) to[lane] = lanes[lane];
  }
#endif
}

#define TILES_ACROSS ((N + TILE_N - 1) / TILE_N)
#define LOCAL_QUADS \
  (STAGES * SLAB_FLOATS / 4 > TEAMS * ITEMS ? STAGES * SLAB_FLOATS / 4 : TEAMS * ITEMS)

// `one` is 1, and the sums are multiplied by it before they are stored. If they were stored
// directly, each quad of sums would have to sit in aligned registers. Those are in the same
// register banks as the values of B that the sums are computed from, so nearly every multiply-add
// would stall.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply(
    SLICED, global float* restrict c, global const float* restrict a,
    global const float* restrict b, const float one) {
  local float4 slabs[LOCAL_QUADS];
  const uint top =
      N < TILE_M ? 0 : min(FIRST_ROW + GROUP_ID / TILES_ACROSS * TILE_M, (uint)(N - TILE_M));
  const uint left = N < TILE_N ? 0 : min(GROUP_ID % TILES_ACROSS * TILE_N, (uint)(N - TILE_N));

  const int a_k = LOCAL_ID % 8 + LOCAL_ID / (8 * A_ROWS) * 8;
  const int a_m = LOCAL_ID / 8 % A_ROWS;
  const int b_k = LOCAL_ID / (TILE_N / B_RUN);
  const uint b_n = LOCAL_ID % (TILE_N / B_RUN) * B_RUN;
  global const float* a_from = a + (size_t)(top + a_m) * N + (a_k - LEAD);
  global const float* b_from =
      b + left + (N < TILE_N ? min(b_n, (uint)(N - B_RUN)) : b_n) + (b_k - LEAD) * N;
  local float* a_to = (local float*)slabs + a_k * A_PITCH + a_m;
  local float* b_to = (local float*)slabs + SLAB_DEPTH * A_PITCH + b_k * TILE_N + b_n;
  float a_staged[A_PIECES];
  PieceOfB b_staged[B_PIECES];
  EACH_OF_A a_staged[piece] = a_k + A_K(piece) >= LEAD ? *A_SOURCE : 0.0f;
  EACH_OF_B b_staged[piece] = b_k + piece * B_ROWS >= LEAD ? *B_SOURCE : (PieceOfB)0.0f;
  if (ASYNC) {
    STEP_TO(1);
    REQUEST_SLAB(1)
  }
  EACH_OF_A* A_TARGET(0) = a_staged[piece];
  EACH_OF_B* B_TARGET(0) = b_staged[piece];
  STEP_TO(STAGES - 1);
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint team = TEAMS == 1 ? 0 : LOCAL_ID / TEAM_ITEMS;
  const uint member = LOCAL_ID % TEAM_ITEMS;
  const uint patches_across = TILE_N / (8 * BLOCK_N);
  const uint a_quad = member / 32 / patches_across * BLOCK_M + member % 32 / 8;
  const uint b_quad = member / 32 % patches_across * (2 * BLOCK_N) + member % 8;
  local const float4* a_first = slabs + team * (DEPTH * A_PITCH / 4) + a_quad;
  local const float4* b_first = slabs + (SLAB_DEPTH * A_PITCH + team * DEPTH * TILE_N) / 4 + b_quad;
  local const float4* a_at = a_first;
  local const float4* b_at = b_first;
  float a_row[2][BLOCK_M];
  float b_row[2][BLOCK_N];
  float sums[BLOCK_M][BLOCK_N] = {{0.0f}};
  uint stage = 0;
  uint free_stage = STAGES - 1;
  READ_ROW(0, 0)
#pragma unroll 1
  for (uint wanted = STAGES - 1; wanted < SLABS + STAGES - 1; ++wanted) {
    REQUEST_SLAB(free_stage)
    UNROLLED for (int k = 0; k < DEPTH - 2; k += 2) {
      READ_ROW(1, k + 1);
      MULTIPLY_ROW(0);
      READ_ROW(0, k + 2);
      MULTIPLY_ROW(1);
    }
    STEP_TO(wanted + 1);  // Done early, so that the next request need not wait for its addresses.
    READ_ROW(1, DEPTH - 1)
    MULTIPLY_ROW(0)
    free_stage = stage;
    stage = stage == STAGES - 1 ? 0 : stage + 1;
    a_at = a_first + stage * (SLAB_FLOATS / 4);
    b_at = b_first + stage * (SLAB_FLOATS / 4);
    RECEIVE(stage);
    barrier(CLK_LOCAL_MEM_FENCE);
    READ_ROW(0, 0)
    MULTIPLY_ROW(1)
  }
  DRAIN;

  const uint2 block = (uint2)(left + 4 * b_quad, top + 4 * a_quad);
#if TEAMS == 1
  UNROLLED for (int quad = 0; quad < QUADS; ++quad) StoreQuad(c, block, quad, SUM_QUAD(quad));
#else
  // Adds the teams' sums through local memory. In each round, every team takes a different quad of
  // the blocks, adds up all the teams' values for it, and stores the total.
  UNROLLED for (int first = 0; first < QUADS; first += TEAMS) {
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int quad = first; quad < first + TEAMS && quad < QUADS; ++quad) {
      slabs[(quad - first) * ITEMS + LOCAL_ID] = SUM_QUAD(quad);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (QUADS % TEAMS == 0 || first + team < QUADS) {
      local const float4* parts = slabs + team * ITEMS + member;
      float4 sum = parts[0];
      UNROLLED for (int other = 1; other < TEAMS; ++other) sum += parts[other * TEAM_ITEMS];
      StoreQuad(c, block, first + team, sum);
    }
  }
#endif
}
