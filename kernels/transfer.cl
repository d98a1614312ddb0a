// Generates and checks the data of transfers, which bench/shared/payload.h describes. The data is
// `words` words and then `tail` bytes of a repeating `pattern`, starting at the pattern's word
// `phase`. Each work-group handles RUN words. The pattern's buffer continues for RUN words beyond
// its PERIOD, so that a group never has to wrap round.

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

// Counts the words that are right, not those that are wrong, so that a launch that never ran cannot
// pass.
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

// Reads one byte of a buffer, which makes the driver do any allocation or copy that it has
// deferred. No byte of the data is 0, so each launch adds 1 to the tally.
kernel void touch(global const uchar* data, global uint* tallies) { tallies[0] += data[0] != 0; }

kernel void address_of(global const uchar* data, global uint* halves) {
  const uintptr_t address = (uintptr_t)data;
  halves[0] = (uint)address;
  halves[1] = (uint)(address >> 16 >> 16);  // In two steps, since an address may have only 32 bits.
}
