// Kernels that read the same data many times, so that it comes from a cache or from on-chip memory.
// The strides are run-time arguments, so a compiler cannot tell that addresses repeat.

typedef VECTOR(uint) Words;

#ifdef TILE
// Each work-group reads STEPS tiles of TILE vectors. The tiles are `stride` tiles apart, and wrap
// round at the end of the working set. On a GPU, the host sets `stride` to about the number of
// groups that run at once. Those groups then cover the set evenly, so that no group finds in the
// cache what another has just fetched.
//
// If `given_stride` is 0, the kernel also counts that number: census[1] receives the most groups
// that ran at one time.
kernel void working_set(SLICED, global uint* sums, global const Words* in, const uint tiles,
                        const uint given_stride, global uint* census) {
  local uint total;
  const bool counts = given_stride == 0 && LOCAL_ID == 0;
  if (counts) atomic_max(census + 1, atomic_inc(census) + 1);
  const uint stride = max(given_stride, 1u);
  const uint start = (GROUP_ID / stride * stride * STEPS + GROUP_ID % stride) % tiles;
  const uint advance = stride % tiles;
  Words sum = 0;
#if ON_CPU
  for (uint step = 0, tile = start; step < STEPS; ++step) {
    global const Words* vectors = in + (size_t)tile * TILE;
    UNROLLED for (uint i = 0; i < TILE; ++i) sum += vectors[i];
    tile = min(tile + advance, tile + advance - tiles);
  }
#else
  for (uint i = LOCAL_ID; i < TILE; i += GROUP_SIZE) {
#pragma unroll 8
    for (uint step = 0, tile = start; step < STEPS; ++step) {
      sum += in[(size_t)tile * TILE + i];
      tile = min(tile + advance, tile + advance - tiles);
    }
  }
#endif
  WRITE_GROUP_SUM(sums, total, LaneSum(sum));
  if (counts) atomic_dec(census);
}
#else
// The table holds 2 * WINDOW vectors. Each trip reads READS of them, from a start that moves on by
// `stride`.
#define SUM_TRIPS(table, start)                                                          \
  Words sum = 0;                                                                         \
  for (uint trip = 0, at = (start) % WINDOW; trip < trips; ++trip) {                     \
    UNROLLED for (uint r = 0; r < READS; ++r) sum += (table + at)[r * (WINDOW / READS)]; \
    at = (at + stride) % WINDOW;                                                         \
  }                                                                                      \
  sums[GLOBAL_ID] = LaneSum(sum)

// Neighbouring work-items start `spread` vectors apart.
kernel void read_local(SLICED, global uint* sums, global const Words* in, const uint trips,
                       const uint stride, const uint spread) {
  local Words table[2 * WINDOW];
  for (uint i = LOCAL_ID; i < 2 * WINDOW; i += GROUP_SIZE) table[i] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  SUM_TRIPS(table, LOCAL_ID * spread);
}

// The index does not depend on the work-item's id, so a compiler can see that it is uniform. AMD's
// compiler broadcasts the read only in that case.
kernel void read_constant(SLICED, global uint* sums, constant Words* in, const uint trips,
                          const uint stride, const uint unused_spread) {
  SUM_TRIPS(in, 0);
}
#endif
