// Kernels that stream once through arrays in global memory. Each work-item takes ROUNDS * UNROLL
// vectors.

// The UNROLL accesses of a round are in flight together. On a GPU they are consecutive steps
// through the work-group's share. On a CPU they are separate streams, each with its own hardware
// prefetcher.
#if ON_CPU
#define STEP(round, u) ((u)*ROUNDS + (round))
#else
#define STEP(round, u) ((round)*UNROLL + (u))
#endif
#define FOR_EACH_VECTOR \
  for (uint round = 0; round < ROUNDS; ++round) UNROLLED for (uint u = 0; u < UNROLL; ++u)
#define INDEX                                          \
  ((size_t)GROUP_ID * GROUP_SIZE * (ROUNDS * UNROLL) + \
   SHARE(STEP(round, u), (size_t)(ROUNDS * UNROLL)))

typedef VECTOR(float) Floats;
typedef VECTOR(uint) Words;

#ifdef IMAGE_WIDTH
constant sampler_t kExact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
#define SOURCE read_only image2d_t
#define FETCH(in, i) read_imagef(in, kExact, (int2)((i) % IMAGE_WIDTH, (i) / IMAGE_WIDTH))
#else
#define SOURCE global const Floats* restrict
#define FETCH(in, i) in[(i)*STRIDE]
#endif

// Adds up the floats' bit patterns as integers, which is exact in any order. Each work-group writes
// only one word, so that the writes do not disturb the reads.
kernel void stream_read(SLICED, global uint* sums, SOURCE in) {
  local uint total;
  Words sum = 0;
  FOR_EACH_VECTOR sum += PASTE(as_, VECTOR(uint))(FETCH(in, INDEX));
  WRITE_GROUP_SUM(sums, total, LaneSum(sum));
}

// Word i is a scramble of i, which no memory controller can compress.
kernel void stream_write(SLICED, global Words* out, const uint seed, const uint scramble) {
  const uint lanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const Words first = LOAD(lanes) * scramble + seed;
  FOR_EACH_VECTOR out[INDEX] = first + (uint)INDEX * (WIDTH * scramble);
}

kernel void stream_copy(SLICED, global Floats* restrict out, global const Floats* restrict in) {
  FOR_EACH_VECTOR out[INDEX] = in[INDEX];
}

kernel void stream_triad(SLICED, global Floats* restrict out, global const Floats* restrict b,
                         global const Floats* restrict c, const float factor) {
  FOR_EACH_VECTOR out[INDEX] = b[INDEX] + factor * c[INDEX];
}
