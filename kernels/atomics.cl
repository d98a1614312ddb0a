// Each work-item atomically adds its own term to a counter, `trips` times. The host chooses the
// counters' type by defining one of ON_UINT, ON_ULONG and ON_FLOAT. It may also define one of the
// BY_ macros, to choose how the addition is implemented.

// A term is never 0. Mirrored on the host by AtomicTerm() in bench/shared/atomic_sums.cpp.
#if defined(ON_ULONG)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define T ulong
#define TERM(word) upsample(word, (word) | 1)
#elif defined(ON_FLOAT)
#define T float
#define TERM(word) (float)(1 + ((word) >> 31))
#else
#define T uint
#define TERM(word) ((word) | 1)
#endif

#if defined(BY_PTX)
void add_in_global(global float* counter, float term) {
  asm volatile("red.global.add.f32 [%0], %1;" ::"l"(counter), "f"(term) : "memory");
}
void add_in_local(local float* counter, float term) {
  const uint address = (uint)(size_t)counter;
  asm volatile("red.shared.add.f32 [%0], %1;" ::"r"(address), "f"(term) : "memory");
}
#elif defined(BY_FLOAT_ATOMICS)
#define add_in_global(counter, term)                                                     \
  atomic_fetch_add_explicit((global atomic_float*)(counter), term, memory_order_relaxed, \
                            memory_scope_device)
#define add_in_local(counter, term)                                                     \
  atomic_fetch_add_explicit((local atomic_float*)(counter), term, memory_order_relaxed, \
                            memory_scope_work_group)
#elif defined(ON_ULONG)
#define add_in_global atom_add
#define add_in_local atom_add
#else
#define add_in_global atomic_add
#define add_in_local atomic_add
#endif

#ifdef BY_COMPARE_EXCHANGE
// Each compare-exchange expects the value that the previous one stored or found. Without
// contention, an addition therefore takes just one attempt.
#define ADD_REPEATEDLY(space, counter, term, times)                           \
  for (uint added = 0, expected = 0; added < (times);) {                      \
    const uint sum = as_uint(PASTE(as_, T)(expected) + (term));               \
    const uint found = atomic_cmpxchg((space uint*)(counter), expected, sum); \
    added += found == expected;                                               \
    expected = found == expected ? sum : found;                               \
  }
#else
#define ADD_REPEATEDLY(space, counter, term, times) \
  for (uint added = 0; added < (times); ++added) add_in_##space(counter, term)
#endif

PROBE(probe) {
  const T term = TERM(in[0]);
  ADD_REPEATEDLY(global, (global T*)out, term, 2);
}

// A mask of 0 sends every work-item to one counter. The mask is a run-time argument because a
// compiler that saw the work-items share an address would add up a wave's terms first, and make
// only one atomic addition.
kernel void add_global(SLICED, global T* counters, const uint seed, const uint trips,
                       const uint mask) {
  const uint item = (uint)GLOBAL_ID;
  const T term = TERM(item * seed);
  ADD_REPEATEDLY(global, counters + (item & mask), term, trips);
}

kernel void add_local(SLICED, global T* counters, const uint seed, const uint trips,
                      const uint mask, local T* own) {
  const uint item = (uint)GLOBAL_ID;
  const T term = TERM(item * seed);
  own[LOCAL_ID] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  ADD_REPEATEDLY(local, own + (LOCAL_ID & mask), term, trips);
  barrier(CLK_LOCAL_MEM_FENCE);
  const T total = own[LOCAL_ID];
  ADD_REPEATEDLY(global, counters + (item & mask), total, 1);
}
