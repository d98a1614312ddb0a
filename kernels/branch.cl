// Measures divergence: neighbouring work-items take different branches ("ways") of a switch. The
// compiler must keep the branches apart, so each is a loop of dependent multiply-adds with its own
// constants and its own order of steps. A compiler cannot turn a loop into selects, nor merge two
// of these loops into one. Mirrored on the host by AlongWay() in bench/branch.cpp.

// Odd values stay odd, so each step is invertible.
#define STEP_X(way) (x = x * y + (8 * (way) + 2))
#define STEP_Y(way) (y = y * x + (8 * (way) + 4))
#define PAIR(way, bit) ((way) & (bit) ? (STEP_X(way), STEP_Y(way)) : (STEP_Y(way), STEP_X(way)));
#define FIVE_PAIRS(way) PAIR(way, 1) PAIR(way, 2) PAIR(way, 4) PAIR(way, 8) PAIR(way, 16)

// A GPU needs 30 steps per trip to hide the loop overhead. A CPU gets fewer: it runs the loop's own
// instructions in parallel with the steps, and PoCL takes seconds to compile the longer loops.
#if ON_CPU
#define TRIP(way) FIVE_PAIRS(way)
#else
#define TRIP(way) FIVE_PAIRS(way) FIVE_PAIRS(way) FIVE_PAIRS(way)
#endif

// The loops are not unrolled further, so that all the branches fit in an instruction cache.
#define WAY(way)                                                                \
  case way:                                                                     \
    _Pragma("unroll 1") for (uint trip = 0; trip < trips; ++trip) { TRIP(way) } \
    break;
#define TWO_WAYS(first) WAY(first) WAY(first + 1)
#define EIGHT_WAYS(first) \
  TWO_WAYS(first) TWO_WAYS(first + 2) TWO_WAYS(first + 4) TWO_WAYS(first + 6)

kernel void diverge(SLICED, global uint* out, global const uint2* starts, const uint trips,
                    const uint ways) {
  uint x = starts[LOCAL_ID].x;
  uint y = starts[LOCAL_ID].y;
  switch (LOCAL_ID % ways) { EIGHT_WAYS(0) EIGHT_WAYS(8) EIGHT_WAYS(16) EIGHT_WAYS(24) }
  out[GLOBAL_ID] = x + y;
}
