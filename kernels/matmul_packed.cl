// The tuned CPU kernels for C = A * B, after Goto's method: the operands are first copied into the
// order in which the inner loop reads them. Every work-group is one work-item.
//
// The host divides k into slabs, each of `depth` values from `first_k` on, and runs both kernels
// for each slab. `pack` copies the slab into panels, each of ROWS rows of A or of COLUMNS columns
// of B. `multiply` then reads the panels sequentially. A panel that overhangs the matrix repeats
// the matrix's last row or column.

#define VECTORS (COLUMNS / 16)
#define EACH_SUM UNROLLED for (uint s = 0; s < ROWS * VECTORS; ++s)
// For loops that seldom run, where unrolling would only slow the build.
#define ROLLED _Pragma("unroll 1")
// The prefetch distance. This many steps take longer than a load from the L2 cache.
#define STEPS_AHEAD 8

// Prefetches into the cache of level `cache`. OpenCL's own prefetch() does nothing on PoCL, and
// costs Intel's runtime two thirds of its speed.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define FETCH(address, cache) __builtin_prefetch((const void*)(size_t)(address), 0, 4 - (cache))
#else
#define FETCH(address, cache)
#endif

// The first work-groups each pack one panel of A. The others each copy B_ROWS rows of B into B's
// panels.
kernel void pack(SLICED, global float* restrict a_panels, global float16* restrict b_panels,
                 global const float* restrict a, global const float* restrict b, const uint n,
                 const uint first_k, const uint depth) {
  const uint down = (n + ROWS - 1) / ROWS;
  if (GROUP_ID < down) {
    const uint row = GROUP_ID * ROWS;
    global float* to = a_panels + (size_t)row * depth;
    for (size_t k = first_k; k < first_k + depth; ++k) {
      UNROLLED for (uint i = 0; i < ROWS; ++i) to[i] = a[(size_t)min(row + i, n - 1) * n + k];
      to += ROWS;
    }
    return;
  }
  const uint top = (GROUP_ID - down) * B_ROWS;
  for (uint column = 0; column < n; column += COLUMNS) {
    for (size_t k = top; k < min(top + B_ROWS, depth); ++k) {
      global const float* from = b + (first_k + k) * n;
      global float16* to = b_panels + (size_t)column / 16 * depth + k * VECTORS;
      if (column + COLUMNS <= n) {
        UNROLLED for (uint v = 0; v < VECTORS; ++v) to[v] = vload16(v, from + column);
      } else {
        global float* lanes = (global float*)to;
        ROLLED for (uint j = 0; j < COLUMNS; ++j) lanes[j] = from[min(column + j, n - 1)];
      }
    }
  }
}

#define IN_C(s) (corner + (s) / VECTORS * n + (s) % VECTORS * 16)
#define STEP                                                                           \
  UNROLLED for (uint v = 0; v < VECTORS; ++v) FETCH(b + STEPS_AHEAD * VECTORS + v, 1); \
  EACH_SUM sums[s] += a[s / VECTORS] * b[s % VECTORS];                                 \
  a += ROWS;                                                                           \
  b += VECTORS;

// Each work-group multiplies one panel of A by `span` panels of B. The following groups use the
// same panels of B, and find them in the L2 cache. The next panel of A is prefetched, a little in
// each trip.
kernel void multiply(SLICED, global float* restrict c, global const float* restrict a_panels,
                     global const float16* restrict b_panels, const uint n, const uint first_k,
                     const uint depth, const uint span) {
  const uint down = (n + ROWS - 1) / ROWS;
  const uint row = GROUP_ID % down * ROWS;
  const uint left = GROUP_ID / down * span * COLUMNS;
  const uint right = min(n, left + span * COLUMNS);
  global const float* next_a = a_panels + (size_t)(row + ROWS) * depth;
  const size_t next_a_stride = (2 * ROWS + span - 1) / span;
  for (uint column = left; column < right; column += COLUMNS) {
    global const float* a = a_panels + (size_t)row * depth;
    global const float16* b = b_panels + (size_t)column / 16 * depth;
    global float* corner = c + (size_t)row * n + column;
    const uint vectors = min((uint)ROWS, n - row) * VECTORS;
    ROLLED for (size_t s = 0; s < vectors; ++s) FETCH(IN_C(s), 2);

    float16 sums[ROWS * VECTORS];
    EACH_SUM sums[s] = 0.0f;
    ROLLED for (uint pair = 0; pair < depth / 2; ++pair) {
      FETCH(next_a, 2);
      next_a += next_a_stride;
      TWICE(STEP)
    }
    if (depth % 2 != 0) {
      STEP
    }

    // The sums are copied, since an array that is indexed at run time cannot stay in registers.
    float16 results[ROWS * VECTORS];
    EACH_SUM results[s] = sums[s];
    ROLLED for (size_t s = 0; s < vectors; ++s) {
      global float* to = IN_C(s);
      const int lanes = (int)(n - column) - (int)(s % VECTORS * 16);
      if (lanes >= 16) {
        vstore16(first_k == 0 ? results[s] : results[s] + vload16(0, to), 0, to);
      } else {
        const float* from = (const float*)&results[s];
        ROLLED for (int j = 0; j < lanes; ++j) to[j] = first_k == 0 ? from[j] : from[j] + to[j];
      }
    }
  }
}
