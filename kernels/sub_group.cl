// Calls one sub-group function again and again. The host defines COLLECTIVE as Shuffle, Broadcast
// or Reduce, and chooses the implementation with one of BY_PTX, BY_KHR and BY_INTEL. All three
// functions take a word, the lane to read, and the sub-group's size.

#if defined(BY_PTX)
// Work-groups consist of whole warps, except in the probe kernel, which runs one work-item.
#define SUB_GROUP_ID (LOCAL_ID / 32)
#define LANE (LOCAL_ID % 32)
#define LANES 32u
#define MEMBERS(lanes) (0xFFFFFFFFu >> (32 - (lanes)))

uint Shuffle(uint word, uint from, uint lanes) {
  uint got;
  asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, %3;"
               : "=r"(got)
               : "r"(word), "r"(from), "r"(MEMBERS(lanes)));
  return got;
}
#define Broadcast Shuffle

uint Reduce(uint word, uint from, uint lanes) {
#if HAS_REDUX
  uint sum;
  asm volatile("redux.sync.add.u32 %0, %1, %2;" : "=r"(sum) : "r"(word), "r"(MEMBERS(lanes)));
  return sum;
#else
  UNROLLED for (uint bit = 1; bit < lanes; bit *= 2) word += Shuffle(word, LANE ^ bit, lanes);
  return word;
#endif
}
#else
#ifdef BY_INTEL
#pragma OPENCL EXTENSION cl_intel_subgroups : enable
#define Shuffle(word, from, lanes) intel_sub_group_shuffle(word, from)
#else
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define Shuffle(word, from, lanes) sub_group_shuffle(word, from)
#endif
#define Broadcast(word, from, lanes) sub_group_broadcast(word, from)
#define Reduce(word, from, lanes) sub_group_reduce_add(word)
#define SUB_GROUP_ID get_sub_group_id()
#define LANE get_sub_group_local_id()
#define LANES get_sub_group_size()
#endif

PROBE(probe) { out[0] = COLLECTIVE(in[0], LANE, 1); }

// The factor 2 makes each step invertible, so that an error in any step changes the final result.
#define STEP(word) word += 2 * COLLECTIVE(word, from, lanes);

// Runs four independent chains, each of 8 steps per trip. A work-item reads from lane SPREAD * its
// own lane + an offset that grows with each trip; SPREAD is 1 for a shuffle and otherwise 0. It
// writes its result, and also its sub-group's id and size and its own lane, which the host needs
// for the check.
kernel void collect(SLICED, global uint2* out, global const uint4* starts, const uint trips) {
  const uint lanes = LANES;
  const uint4 start = starts[LOCAL_ID];
  uint a = start.x, b = start.y, c = start.z, d = start.w;
  uint from = SPREAD * LANE;
  for (uint trip = 0; trip < trips; ++trip) {
    from = from + 1 < lanes ? from + 1 : 0;
    TIMES_8(STEP(a) STEP(b) STEP(c) STEP(d))
  }
  out[GLOBAL_ID] = (uint2)(a + b + c + d, SUB_GROUP_ID << 20 | lanes << 10 | LANE);
}
