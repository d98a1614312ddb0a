// The least that a kernel can do and still show that it ran.
kernel void echo(SLICED, global uint* out, const uint token) { out[0] = token; }

// Each load gives the next one's address. The sum shows that no hop was left out.
kernel void chase(global uint* out, global const uint* next, const uint start, const uint hops) {
  uint at = start;
  uint sum = 0;
  for (uint hop = 0; hop < hops; ++hop) {
    at = next[at];
    sum += at;
  }
  out[0] = at;
  out[1] = sum;
}
