// Reads an array once, and puts every float through STEPS multiply-adds. In each of its `rounds`, a
// work-item loads VECTORS vectors, whose lanes are independent chains of multiply-adds.
//
// The kernel does no prefetching. A GPU runs other waves while one waits for a load, and can hold
// more waves when each needs few registers. A CPU's hardware prefetchers run ahead by themselves.

typedef VECTOR(float) Floats;

// A macro repeats the statement, since a loop would count against llvmpipe's limit on loop trips.
#define TIMES_4(statement) TWICE(TWICE(statement))
#define TIMES_16(statement) TWICE(TIMES_8(statement))
#define FOR_EACH_VECTOR(statement)          \
  {                                         \
    uint v = 0;                             \
    PASTE(TIMES_, VECTORS)(statement; ++v;) \
  }

// PLACE says which of a work-item's vectors is loaded as number v of a round. On a CPU the vectors
// are read as four sequential streams, each with its own hardware prefetcher.
#if ON_CPU
#define PLACE ((v % 4 * rounds + round) * (VECTORS / 4) + v / 4)
#else
#define PLACE (round * VECTORS + v)
#endif

// `a` is 1, which the compiler does not know. A group writes the sum of its results' bit patterns.
kernel void intensity(SLICED, global uint* sums, global const Floats* restrict in, const float a,
                      const float b, const uint rounds) {
  local uint total;
  global const Floats* share = in + (size_t)GROUP_ID * GROUP_SIZE * rounds * VECTORS;
  VECTOR(uint) sum = 0;
#pragma unroll 1
  for (uint round = 0; round < rounds; ++round) {
    Floats x[VECTORS];
    FOR_EACH_VECTOR(x[v] = share[SHARE(PLACE, rounds * VECTORS)])
#if !ON_CPU
#pragma unroll 32
#endif
    for (uint step = 0; step < STEPS; ++step) FOR_EACH_VECTOR(x[v] = x[v] * a + b)
    FOR_EACH_VECTOR(sum += PASTE(as_, VECTOR(uint))(x[v]))
  }
  WRITE_GROUP_SUM(sums, total, LaneSum(sum));
}
