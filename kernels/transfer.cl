// Makes and checks the data of transfers, as bench/shared/payload.h describes it. The data is
// `words` words and `tail` bytes of a repeating `pattern`, from its word `phase`. A work-group
// takes RUN words, and the pattern goes on for that many beyond its PERIOD.

#define DATA \
  global uint *data, const uint phase, const uint words, const uint tail, global const uint *pattern

#define FIND_RUN                                                   \
  const uint start = GROUP_ID * RUN;                               \
  const uint length = min(words - start, (uint)RUN);               \
  global uint* run = data + start;                                 \
  global const uint* model = pattern + (start + phase) % PERIOD;   \
  const uint odd_bytes = LOCAL_ID == 0 && length < RUN ? tail : 0; \
  global uchar* run_end = (global uchar*)(run + length);           \
  global const uchar* model_end = (global const uchar*)(model + length)

kernel void fill(SLICED, DATA) {
  FIND_RUN;
#if ON_CPU
  for (size_t i = 0; i < length; ++i) run[i] = model[i];
#else
  for (uint i = LOCAL_ID; i < length; i += GROUP_SIZE) run[i] = model[i];
#endif
  for (uint i = 0; i < odd_bytes; ++i) run_end[i] = model_end[i];
}

// Counts what is right, not what is wrong, so that a lost launch does not pass.
kernel void match(SLICED, DATA, global uint* tallies) {
  FIND_RUN;
  uint right = 0;
#if ON_CPU
  for (size_t i = 0; i < length; ++i) right += run[i] == model[i];
#else
  for (uint i = LOCAL_ID; i < length; i += GROUP_SIZE) right += run[i] == model[i];
#endif
  for (uint i = 0; i < odd_bytes; ++i) right += run_end[i] == model_end[i];
  if (right > 0) atomic_add(tallies + GROUP_ID % TALLIES, right);
}

// The least use of a buffer, which makes a driver do what it has deferred. No byte of data is 0.
kernel void touch(global const uchar* data, global uint* tallies) { tallies[0] += data[0] != 0; }

kernel void address_of(global const uchar* data, global uint* halves) {
  const uintptr_t address = (uintptr_t)data;
  halves[0] = (uint)address;
  halves[1] = (uint)(address >> 16 >> 16);  // In two steps, since an address may have only 32 bits.
}
