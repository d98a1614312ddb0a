// Kernels that add up floats. Each work-group reduces its share of `in` to one value, and the host
// launches further rounds until one value is left. Group sizes are powers of two, and `partial` has
// a float for each work-item.

#define REDUCTION(name)                                                                 \
  kernel void name(SLICED, global float* restrict out, global const float* restrict in, \
                   const uint n, local float* partial)
#define ELEMENT(i) ((i) < n ? in[i] : 0.0f)

// A tree reduction in local memory, in which the active work-items are neighbours and access
// neighbouring words. That avoids both divergence and bank conflicts.
#define FOLD_SEQUENTIALLY(value)                                          \
  partial[LOCAL_ID] = (value);                                            \
  for (uint reach = GROUP_SIZE / 2; reach > 0; reach /= 2) {              \
    barrier(CLK_LOCAL_MEM_FENCE);                                         \
    if (LOCAL_ID < reach) partial[LOCAL_ID] += partial[LOCAL_ID + reach]; \
  }

// Core OpenCL has no atomic float addition. The portable version swaps the total for zero, adds
// `value`, and swaps the sum back in. If another group has stored something in the meantime, the
// second swap returns it, and it is added in the same way. Unlike a compare-and-swap loop, this
// never has to discard an attempt.
void AtomicAdd(volatile global float* total, float value) {
#if INLINE_PTX
  asm volatile("red.global.add.f32 [%0], %1;" ::"l"(total), "f"(value) : "memory");
#else
  while (value != 0.0f) value = atomic_xchg(total, value + atomic_xchg(total, 0.0f));
#endif
}

#ifndef WIDTH
REDUCTION(interleaved) {
  partial[LOCAL_ID] = ELEMENT(GLOBAL_ID);
  for (uint reach = 1; reach < GROUP_SIZE; reach *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LOCAL_ID % (2 * reach) == 0) partial[LOCAL_ID] += partial[LOCAL_ID + reach];
  }
  if (LOCAL_ID == 0) out[GROUP_ID] = partial[0];
}

// The active work-items are neighbours, but their accesses to local memory have bank conflicts.
REDUCTION(interleaved_nondivergent) {
  partial[LOCAL_ID] = ELEMENT(GLOBAL_ID);
  for (uint reach = 1; reach < GROUP_SIZE; reach *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint i = 2 * reach * LOCAL_ID;
    if (i < GROUP_SIZE) partial[i] += partial[i + reach];
  }
  if (LOCAL_ID == 0) out[GROUP_ID] = partial[0];
}

REDUCTION(sequential) {
  FOLD_SEQUENTIALLY(ELEMENT(GLOBAL_ID));
  if (LOCAL_ID == 0) out[GROUP_ID] = partial[0];
}

REDUCTION(first_add) {
  const size_t i = (size_t)GROUP_ID * 2 * GROUP_SIZE + LOCAL_ID;
  FOLD_SEQUENTIALLY(ELEMENT(i) + ELEMENT(i + GROUP_SIZE));
  if (LOCAL_ID == 0) out[GROUP_ID] = partial[0];
}

// Needs only one launch: each work-group adds its sum atomically to `out`, which must start at 0.
REDUCTION(atomic) {
  const size_t first = (size_t)GROUP_ID * GROUP_SIZE * ATOMIC_SHARE;
  float sum = 0.0f;
  for (uint step = 0; step < ATOMIC_SHARE; ++step)
    sum += ELEMENT(first + SHARE(step, ATOMIC_SHARE));
  FOLD_SEQUENTIALLY(sum);
  if (LOCAL_ID == 0) AtomicAdd(out, partial[0]);
}
#else
float SumOfLanes(VECTOR(float) vector) {
  float lanes[WIDTH];
  STORE(vector, lanes);
  float sum = 0.0f;
  UNROLLED for (uint lane = 0; lane < WIDTH; ++lane) sum += lanes[lane];
  return sum;
}

// Each work-item adds ROUNDS * UNROLL vectors, UNROLL at a time. Like the atomic kernel above, this
// needs only one launch.
REDUCTION(tuned) {
  const size_t in_group = (size_t)GROUP_SIZE * (ROUNDS * UNROLL * WIDTH);
  const size_t first = GROUP_ID * in_group;
  float sum = 0.0f;
  if (first + in_group <= n) {
    global const VECTOR(float)* vectors = (global const VECTOR(float)*)(in + first);
    VECTOR(float) sums[UNROLL];
    UNROLLED for (uint u = 0; u < UNROLL; ++u) sums[u] = 0.0f;
    for (uint round = 0; round < ROUNDS; ++round) {
      UNROLLED for (uint u = 0; u < UNROLL; ++u) {
        sums[u] +=
            vectors[SHARE(ON_CPU ? u * ROUNDS + round : round * UNROLL + u, ROUNDS * UNROLL)];
      }
    }
    UNROLLED for (uint u = 1; u < UNROLL; ++u) sums[0] += sums[u];
    sum = SumOfLanes(sums[0]);
  } else {
    // The last work-group has only part of a share. It adds whole vectors first, so that a group of
    // one work-item needs few loop trips.
    const size_t rest = first + (n - first) / WIDTH * WIDTH;
    VECTOR(float) sums = 0.0f;
    for (size_t i = first + LOCAL_ID * WIDTH; i < rest; i += GROUP_SIZE * WIDTH)
      sums += *(global const VECTOR(float)*)(in + i);
    for (size_t i = rest + LOCAL_ID; i < n; i += GROUP_SIZE) sum += in[i];
    sum += SumOfLanes(sums);
  }
  FOLD_SEQUENTIALLY(sum);
  if (LOCAL_ID == 0) AtomicAdd(out, partial[0]);
}
#endif
