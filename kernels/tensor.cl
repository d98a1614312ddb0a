// NVIDIA's matrix units, through inline PTX. Operands stay in registers or local memory, and each
// trip adds their product to the accumulators once more.
//
// Whatever the element type, a step's operand has rows of eight 32-bit words along k. Lane
// 4 * g + t of a warp holds words t and t + 4 of row g (and for A of row g + 8 too), and gets
// columns 2 * t and 2 * t + 1 of rows g and g + 8 of each 16 x 8 block of the result.

#define LANE_ROW (LOCAL_ID % 32 / 4)
#define LANE_WORD (LOCAL_ID % 4)

uint4 FragmentOfA(global const uint* rows) {
  global const uint* mine = rows + LANE_ROW * 8 + LANE_WORD;
  return (uint4)(mine[0], mine[64], mine[4], mine[68]);
}

// Folds the BLOCKS blocks of a warp's result into one, and adds that to `total`.
#define ADD_FOLDED(total, d)                                \
  UNROLLED for (int i = 0; i < 4; ++i) {                    \
    uint folded = 0;                                        \
    UNROLLED for (int block = 0; block < BLOCKS; ++block) { \
      folded = folded * FOLD + (int)d[4 * block + i];       \
    }                                                       \
    total[i] += folded;                                     \
  }

#define STORE_BY_ROWS(out, total)                                                              \
  UNROLLED for (int i = 0; i < 4; ++i) {                                                       \
    out[GLOBAL_ID / 32 * 128 + (LANE_ROW + i / 2 * 8) * 8 + 2 * LANE_WORD + i % 2] = total[i]; \
  }

// The compute unit's cycle counter, and the card's timer in nanoseconds.
uint2 Now() {
  uint cycles, nanoseconds;
  asm volatile("mov.u32 %0, %%clock;" : "=r"(cycles));
  asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(nanoseconds));
  return (uint2)(cycles, nanoseconds);
}

// Runs only if the driver takes the whole program, matrix instructions included.
PROBE(probe) {
  uint sum;
  asm("add.u32 %0, %1, %2;" : "=r"(sum) : "r"(in[0]), "r"(in[1]));
  out[0] = sum;
}

// The host names the sums' type as SUM, and the instruction as MMA or WGMMA.
#ifdef MMA
// Doubles travel as floats, and so take the places of tf32's elements.
#define OPERAND(word) PASTE(OPERAND_FOR_, SUM)(word)
#define OPERAND_FOR_int(word) "r"(word)
#define OPERAND_FOR_float(word) "r"(word)
#define OPERAND_FOR_double(word) "d"((double)as_float(word))

#ifdef IN_QUARTERS
#define QUARTER(i, a, b) \
  asm volatile(MMA " {%0, %1}, {%2}, {%3}, {%0, %1};" : D2(i) : OPERAND(a), OPERAND(b))
#define MULTIPLY(i, a, b)   \
  QUARTER(i, a.x, b.x);     \
  QUARTER(i + 2, a.y, b.x); \
  QUARTER(i, a.z, b.y);     \
  QUARTER(i + 2, a.w, b.y)
#else
#define MULTIPLY(i, a, b)                                                              \
  asm volatile(MMA " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"  \
               : D4(i)                                                                 \
               : OPERAND(a.x), OPERAND(a.y), OPERAND(a.z), OPERAND(a.w), OPERAND(b.x), \
                 OPERAND(b.y))
#endif

// One step: A is 16 rows, B is BLOCKS * 8.
kernel void multiply(SLICED, global uint* out, global const uint* a_rows, global const uint* b_rows,
                     const uint trips, global uint2* durations) {
  const uint2 start = Now();
  const uint4 a = FragmentOfA(a_rows);
  uint2 b[BLOCKS];
  UNROLLED for (int block = 0; block < BLOCKS; ++block) {
    global const uint* mine = b_rows + (block * 8 + LANE_ROW) * 8 + LANE_WORD;
    b[block] = (uint2)(mine[0], mine[4]);
  }
  SUM d[4 * BLOCKS] = {0};
#pragma unroll 4
  for (uint trip = 0; trip < trips; ++trip) {
    UNROLLED for (int block = 0; block < BLOCKS; ++block) { MULTIPLY(4 * block, a, b[block]); }
  }
  uint total[4] = {0};
  ADD_FOLDED(total, d)
  STORE_BY_ROWS(out, total)
  if (LOCAL_ID == 0) durations[GROUP_ID] = Now() - start;
}
#else
#define B_WORDS (BLOCKS * 64)

// STEPS steps: in each, A is 64 rows, shared out among the group's four warps, and B is 256.
// The sums start again after EXACT_TRIPS trips, before they could be rounded.
kernel __attribute__((reqd_work_group_size(128, 1, 1))) void multiply(SLICED, global uint* out,
                                                                      global const uint* a_rows,
                                                                      global const uint* b_rows,
                                                                      const uint trips,
                                                                      global uint2* durations) {
  const uint2 start = Now();
  // The unit reads B in cores of 8 rows by 4 words.
  local uint cores[STEPS * B_WORDS] __attribute__((aligned(128)));
  for (uint i = LOCAL_ID; i < STEPS * B_WORDS; i += 128) {
    cores[i / 64 * 64 + i % 8 / 4 * 32 + i / 8 % 8 * 4 + i % 4] = b_rows[i];
  }
  asm volatile(HOPPER "fence.proxy.async.shared::cta;" ::: "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
  // In 16-byte units: the address, then the distances between cores along k and along n.
  const ulong descriptor = ((size_t)cores & 0x3FFFF) / 16 | 8UL << 16 | 16UL << 32;

  uint4 a[STEPS];
  UNROLLED for (int step = 0; step < STEPS; ++step) {
    a[step] = FragmentOfA(a_rows + (step * 64 + LOCAL_ID / 32 * 16) * 8);
  }
  uint total[4] = {0};
#pragma unroll 1
  for (uint first = 0; first < trips; first += EXACT_TRIPS) {
    SUM d[128] = {0};
#pragma unroll 1
    for (uint trip = first; trip < min(first + EXACT_TRIPS, trips); ++trip) {
      asm volatile(HOPPER "wgmma.fence.sync.aligned;" : D128 : : "memory");
      UNROLLED for (int step = 0; step < STEPS; ++step) {
        asm volatile(HOPPER WGMMA " " NAMES_OF_128 ", {%128, %129, %130, %131}, %132, " OPTIONS ";"
                     : D128
                     : "r"(a[step].x), "r"(a[step].y), "r"(a[step].z), "r"(a[step].w),
                       "l"(descriptor + step * (B_WORDS / 4)));
      }
      asm volatile(HOPPER "wgmma.commit_group.sync.aligned;" ::: "memory");
      asm volatile(HOPPER "wgmma.wait_group.sync.aligned 0;" : D128 : : "memory");
    }
    ADD_FOLDED(total, d)
  }
  STORE_BY_ROWS(out, total)
  if (LOCAL_ID == 0) durations[GROUP_ID] = Now() - start;
}
#endif
