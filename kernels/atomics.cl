// Work-item i adds the odd number (i * seed) | 1 to a counter, `trips` times.

// A mask of 0 sends every work-item to one counter.
kernel void add_global(SLICED, global uint* counters, const uint seed, const uint trips,
                       const uint mask) {
  const uint item = (uint)GLOBAL_ID;
  for (uint trip = 0; trip < trips; ++trip) atomic_add(counters + (item & mask), (item * seed) | 1);
}

kernel void add_local(SLICED, global uint* counters, const uint seed, const uint trips,
                      const uint mask, local uint* own) {
  const uint item = (uint)GLOBAL_ID;
  own[LOCAL_ID] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint trip = 0; trip < trips; ++trip) atomic_add(own + (LOCAL_ID & mask), (item * seed) | 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(counters + (item & mask), own[LOCAL_ID]);
}
