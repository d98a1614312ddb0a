// The fixture's own kernels.

// Mirrored on the host by Digest() in support/measure/output.cpp.
uint Mixed(uint word, uint position) {
  uint mixed = word + position * 0x9E3779B9u;
  mixed = (mixed ^ (mixed >> 15)) * 0x85EBCA6Bu;
  return mixed ^ (mixed >> 13);
}

// Checksums and poisons an output in one pass: adds a digest of `words`, and the number of words
// visited, to running totals in `tallies`, and overwrites the words with `fill`.
kernel void sweep(SLICED, global uint* words, const uint count, const uint per_item,
                  const uint fill, global uint* tallies) {
  const uint start = GROUP_ID * GROUP_SIZE * per_item;
  const uint in_group = min(count - start, GROUP_SIZE * per_item);
  global uint* mine = words + start;
  uint digest = 0;
  uint seen = 0;
#if ON_CPU
  for (size_t i = LOCAL_ID * per_item; i < min(in_group, (LOCAL_ID + 1) * per_item); ++i) {
    digest += Mixed(mine[i], start + (uint)i);
    mine[i] = fill;
    ++seen;
  }
#else
  for (uint i = LOCAL_ID; i < in_group; i += GROUP_SIZE) {
    digest += Mixed(mine[i], start + i);
    ++seen;
  }
  // The stores have a loop of their own, because on an H100 it is 15 times slower to store to a
  // word whose load is still in flight.
  for (uint i = LOCAL_ID; i < in_group; i += GROUP_SIZE) mine[i] = fill;
#endif
  if (seen == 0) return;
  global uint* tally = tallies + 2 * (GROUP_ID % TALLIES);
  atomic_add(tally, digest);
  atomic_add(tally + 1, seen);
}

// Runs for a time in proportion to `steps`, each of which is four dependent operations. The result
// is stored only if it is at least `least`, so the host can make a launch that touches no memory.
#define STEP (x += y * y, y += x * x);
kernel void spin(global uint* out, const uint steps, const uint least) {
  uint x = LOCAL_ID + steps;
  uint y = 1;
  uint left = steps;
#ifdef LONG_LOOPS
  for (; left >= 128; left -= 128) {
    TWICE(TIMES_8(TIMES_8(STEP)))
  }
#endif
  for (; left > 0; --left) {
    STEP
  }
  if (y >= least) out[LOCAL_ID] = y;
}

#if ON_CPU
// Keeps a core's arithmetic units full, for a time in proportion to `trips`. It runs six
// independent chains of vectors, which is as many as AVX2 has registers for. With a `factor` of 0.5
// every lane tends to 2, so nothing is ever stored.
kernel void saturate(global float16* out, const uint trips, const float factor) {
  float16 a = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + factor;
  float16 b = a + 16, c = b + 16, d = c + 16, e = d + 16, f = e + 16;
  for (uint trip = 0; trip < trips; ++trip) {
    TIMES_8(a = a * factor + 1; b = b * factor + 1; c = c * factor + 1; d = d * factor + 1;
            e = e * factor + 1; f = f * factor + 1;)
  }
  const float16 sum = a + b + c + d + e + f;
  if (any(sum < 0)) *out = sum;
}
#endif
