// Measures a barrier by passing words round a work-group. In each round, every work-item stores its
// word in local memory, waits at the barrier, loads the word of the work-item `reach` places
// further on, and adds `gain` to it. If a load comes too early or too late, the right word is lost
// for good, so the final result is wrong.

// Rounds alternate between two rows of local memory, so that one barrier per round is enough.
#define ROUND(row)              \
  (row)[LOCAL_ID] = word;       \
  barrier(CLK_LOCAL_MEM_FENCE); \
  word = (row)[from] + gain;

// Each trip is 8 rounds.
kernel void pass_round(SLICED, global uint* out, global const uint* starts, const uint trips,
                       const uint reach, const uint gain, local uint* rows) {
  const uint from = (LOCAL_ID + reach) % GROUP_SIZE;
  uint word = starts[LOCAL_ID];
  for (uint trip = 0; trip < trips; ++trip) {
    TWICE(TWICE(ROUND(rows) ROUND(rows + GROUP_SIZE)))
  }
  out[GLOBAL_ID] = word;
}
