// Convolution with a square filter: out[y][x] = sum of weight[i][j] * in[y + i][x + j]. The host
// selects one version of the kernel by defining a RUNG_ macro.
//
// A channel's input has size + filter - 1 rows of `pitch` floats, so no kernel has to handle a
// border. The last channel is followed by padding rows, which tiles that overhang the image may
// read.

// The tuned kernels are built for one image size, which they know as SIZE and PITCH.

// The weights are passed by value, so that a GPU can use each one as an operand, straight from
// constant memory.
typedef struct {
  float at[FILTER][FILTER];
} Weights;
#ifdef WEIGHTS_IN_BUFFER  // An embedded device may take only 256 bytes of arguments.
#define WEIGHTS constant Weights* stored_weights
#define weights (*stored_weights)
#else
#define WEIGHTS const Weights weights
#endif

#if BY_TMA
#define MAP_PARAMETER , const TensorMaps maps
#else
#define MAP_PARAMETER
#endif

#define CONVOLUTION(name)                                                                       \
  kernel void name(SLICED, global float* restrict outputs, global const float* restrict inputs, \
                   const uint size, const uint pitch, const uint filter,                        \
                   global const float* restrict weight_array, WEIGHTS MAP_PARAMETER)

// For a work-group whose tile is `columns` by `rows` pixels, declares the tile's corner (`left`,
// `top`), and pointers `in` and `out` to the start of row `top` in the tile's channel.
#define FIND_TILE(size, pitch, columns, rows)                                      \
  const uint across = (size + (columns)-1) / (columns);                            \
  const uint down = (size + (rows)-1) / (rows);                                    \
  const uint left = GROUP_ID % across * (columns);                                 \
  const uint top = GROUP_ID / across % down * (rows);                              \
  const size_t channel = GROUP_ID / across / down;                                 \
  global const float* in = inputs + (channel * (size + FILTER - 1) + top) * pitch; \
  global float* out = outputs + (channel * size + top) * size

// Stores a vector of `count` lanes at column x, leaving out any lanes beyond the end of the row.
#define STORE_IN_ROW(count, value, row, x)                                                       \
  if ((x) + count <= size) {                                                                     \
    PASTE(vstore, count)(value, 0, (row) + (x));                                                 \
  } else {                                                                                       \
    float lanes[count];                                                                          \
    PASTE(vstore, count)(value, 0, lanes);                                                       \
    UNROLLED for (uint lane = 0; lane < count; ++lane) if ((x) + lane < size)(row)[(x) + lane] = \
        lanes[lane];                                                                             \
  }

#if defined(RUNG_naive)
CONVOLUTION(convolve) {
  FIND_TILE(size, pitch, GROUP_SIZE, 1);
  const uint x = left + LOCAL_ID;
  if (x >= size) return;
  float sum = 0.0f;
  for (uint i = 0; i < filter; ++i) {
    for (uint j = 0; j < filter; ++j) sum += weight_array[i * filter + j] * in[i * pitch + x + j];
  }
  out[x] = sum;
}

#elif defined(RUNG_unrolled)
CONVOLUTION(convolve) {
  FIND_TILE(size, pitch, GROUP_SIZE, 1);
  const size_t x = left + LOCAL_ID;
  if (x >= size) return;
  float sum = 0.0f;
  UNROLLED for (size_t i = 0; i < FILTER; ++i) {
    UNROLLED for (size_t j = 0; j < FILTER; ++j) sum += weights.at[i][j] * in[i * pitch + x + j];
  }
  out[x] = sum;
}

#elif defined(RUNG_vector)
CONVOLUTION(convolve) {
  FIND_TILE(size, pitch, 4 * GROUP_SIZE, 1);
  const uint x = left + 4 * LOCAL_ID;
  if (x >= size) return;
  float4 sum = 0.0f;
  UNROLLED for (size_t i = 0; i < FILTER; ++i) {
    UNROLLED for (size_t j = 0; j < FILTER; ++j) sum +=
        weights.at[i][j] * vload4(0, in + i * pitch + x + j);
  }
  STORE_IN_ROW(4, sum, out, x)
}

#elif defined(RUNG_tiled)
// A group of SIDE x SIDE work-items copies its part of the input to local memory.
#define PATCH (SIDE + FILTER - 1)
CONVOLUTION(convolve) {
  local float patch[PATCH][PATCH];
  FIND_TILE(size, pitch, SIDE, SIDE);
  for (uint i = LOCAL_ID; i < PATCH * PATCH; i += SIDE * SIDE) {
    patch[i / PATCH][i % PATCH] = in[i / PATCH * pitch + left + i % PATCH];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint x = LOCAL_ID % SIDE;
  const uint y = LOCAL_ID / SIDE;
  float sum = 0.0f;
  UNROLLED for (uint i = 0; i < FILTER; ++i) {
    UNROLLED for (uint j = 0; j < FILTER; ++j) sum += weights.at[i][j] * patch[y + i][x + j];
  }
  if (top + y < size && left + x < size) out[y * size + left + x] = sum;
}

#elif defined(RUNG_registers)
// The tuned kernel for GPUs. A work-item keeps COLUMNS x ROWS results in registers, and reads each
// input row once, in aligned 16-byte pieces. The work-group is laid out in rows of ACROSS
// work-items.
#define PIECES ((COLUMNS + FILTER + 2) / 4)
#define TILE_ROWS (ITEMS / ACROSS * ROWS)
#define LINE 32  // Floats in a cache line.
#define TILE_LINES (ITEMS * COLUMNS * ROWS / LINE)

#if BY_TMA
// Hopper's tensor memory accelerator copies the group's whole input, its patch, to local memory.
// The group then waits for global memory once, and spends almost no instructions on it.
#define PATCH_PITCH (ACROSS * COLUMNS / 4 + PIECES - 1)  // In pieces.
#define PATCH_PIECES ((TILE_ROWS + FILTER - 1) * PATCH_PITCH)
// A work-group takes more local memory than its patch and barrier need, to limit occupancy. An
// H100's compute unit then holds nine groups, and is 3% faster than with the twelve that would fit.
#define LOCAL_PIECES (24 * 1024 / 16)
#define LINES_AHEAD (7 * 1024 * 1024 / 128)

// One work-item calls this. It waits for the patch at (x, y), and then prefetches as FetchAhead
// below does. A prefetch before that would hold up the patches of the first groups.
void FetchPatch(uint patch, ulong map, uint x, uint y, global const float* image, uint tile) {
  const uint arrived = patch + 16 * PATCH_PIECES;
  ulong phase;
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(arrived) : "memory");
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 %0, [%1], %2;"
               : "=l"(phase)
               : "r"(arrived), "n"(16 * PATCH_PIECES)
               : "memory");
  LOAD_BOX(patch, map, x, y, arrived);
  asm volatile(
      "{ .reg .pred done; again: mbarrier.try_wait.shared::cta.b64 done, [%0], %1; "
      "@!done bra again; }" ::"r"(arrived),
      "l"(phase)
      : "memory");
  const uint line = tile * TILE_LINES + LINES_AHEAD;
  if (line + TILE_LINES <= SIZE * (PITCH / LINE)) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(image + (size_t)line * LINE),
                 "n"(TILE_LINES * LINE * 4));
  }
}
#else
#define LINES_AHEAD (4 * 1024 * 1024 / 128)

// On NVIDIA, each work-group prefetches a tile's worth of the input, LINES_AHEAD further on, into
// the L2 cache. Memory is then read in address order, and the reads overlap with the group's
// arithmetic.
void FetchAhead(global const float* image, uint tile) {
#if INLINE_PTX
  const uint line = tile * TILE_LINES + LINES_AHEAD + LOCAL_ID;
  if (LOCAL_ID < TILE_LINES && line < SIZE * (PITCH / LINE)) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(image + (size_t)line * LINE));
  }
#endif
}
#endif

void StorePiece(global float* to, float4 piece) {
#if INLINE_PTX && (ROWS <= 2 || BY_TMA)
  // Blocks of few rows, and the TMA's block, come close to the memory's bandwidth. A streaming
  // store marks the results to be evicted from the cache first.
  asm volatile("st.global.cs.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(to), "f"(piece.x), "f"(piece.y),
               "f"(piece.z), "f"(piece.w));
#else
  *(global float4*)to = piece;
#endif
}

__attribute__((reqd_work_group_size(ITEMS, 1, 1))) CONVOLUTION(convolve) {
  FIND_TILE(SIZE, PITCH, ACROSS * COLUMNS, TILE_ROWS);
  global const float* image = inputs + channel * (SIZE + FILTER - 1) * PITCH;
  // This is channel * SIZE + top, the tile's first row in `outputs`, in fewer instructions.
  const uint row = GROUP_ID / across * TILE_ROWS - (uint)channel * (down * TILE_ROWS - SIZE);
  const uint x = left + LOCAL_ID % ACROSS * COLUMNS;
  const uint y = LOCAL_ID / ACROSS * ROWS;
#if BY_TMA
#define FROM_PITCH PATCH_PITCH
  local float4 patch[LOCAL_PIECES] __attribute__((aligned(128)));
  if (LOCAL_ID == 0 && IS_MAP_OF(maps, 0, inputs)) {
    ulong map;
    FIND_MAPS(map, "convolve_param_8");
    FetchPatch((uint)(size_t)patch, map, left, row + (uint)channel * (FILTER - 1), image,
               GROUP_ID % (across * down));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  local const float4* from = patch + (y * PATCH_PITCH + LOCAL_ID % ACROSS * (COLUMNS / 4));
#else
#define FROM_PITCH (PITCH / 4)
  FetchAhead(image, GROUP_ID % (across * down));
  global const float4* from = (global const float4*)(in + y * PITCH + x);
#endif
#if SIZE % (ACROSS * COLUMNS) != 0 || SIZE % TILE_ROWS != 0
  if (x >= SIZE || top + y >= SIZE) return;
#endif
  global float* to = outputs + (row + y) * SIZE;
  float sums[ROWS][COLUMNS] = {{0.0f}};
  UNROLLED for (int r = 0; r < ROWS + FILTER - 1; ++r) {
    float line[4 * PIECES];
    UNROLLED for (int p = 0; p < PIECES; ++p) vstore4(from[r * FROM_PITCH + p], p, line);
    UNROLLED for (int i = FILTER - 1; i >= 0; --i) {
      if (r - i < 0 || r - i >= ROWS) continue;
      UNROLLED for (int j = 0; j < FILTER; ++j) {
        UNROLLED for (int k = 0; k < COLUMNS; ++k) sums[r - i][k] += weights.at[i][j] * line[j + k];
      }
    }
    const int done = r - (FILTER - 1);
    if (done < 0) continue;
    UNROLLED for (int p = 0; p < COLUMNS / 4; ++p) {
#if SIZE % COLUMNS == 0 && SIZE % ROWS == 0
      StorePiece(to + x + done * SIZE + 4 * p, vload4(p, sums[done]));
#else
      if (top + y + done < SIZE) {
        STORE_IN_ROW(4, vload4(p, sums[done]), to + done * SIZE, x + 4 * p)
      }
#endif
    }
  }
}

#elif defined(RUNG_strips)
// The tuned kernel for CPUs. One work-item walks along ROWS output rows, COLUMNS pixels at a time.
// Each unaligned load is reused for every output row that needs it.
CONVOLUTION(convolve) {
  FIND_TILE(SIZE, PITCH, STRIP, ROWS);
  for (uint x = left; x < min(size, left + STRIP); x += COLUMNS) {
    PASTE(float, COLUMNS) sums[ROWS];
    UNROLLED for (int r = 0; r < ROWS; ++r) sums[r] = 0.0f;
    for (size_t j = 0; j < FILTER; ++j) {
      UNROLLED for (int r = 0; r < ROWS + FILTER - 1; ++r) {
        const PASTE(float, COLUMNS) line = PASTE(vload, COLUMNS)(0, in + x + j + r * PITCH);
        UNROLLED for (int i = 0; i < FILTER; ++i) {
          if (r - i >= 0 && r - i < ROWS) sums[r - i] += weight_array[i * FILTER + j] * line;
        }
      }
    }
    UNROLLED for (int r = 0; r < ROWS; ++r) {
      if (top + r < size) {
        STORE_IN_ROW(COLUMNS, sums[r], out + r * SIZE, x)
      }
    }
  }
}
#endif
