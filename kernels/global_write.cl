// Kernels that write vectors of T, in work-groups of WINDOW work-items. If ARRAY_BYTES is defined
// they write to a program-scope array, and otherwise to the buffer `out`.

typedef VECTOR(T) Value;

#ifdef ARRAY_BYTES
global Value array[ARRAY_BYTES / sizeof(Value)] __attribute__((aligned(128)));
#define TARGET array
#else
#define TARGET out
#endif

#ifdef TRY_ARRAY
// The feature test stores in one kernel and loads in another, since a driver may give each kernel
// its own copy of the array.
#define PLACE(i) (i) * (ARRAY_BYTES / sizeof(Value) - 1) / 3
PROBE(store) {
  for (uint i = 0; i < 4; ++i) array[PLACE(i)] = in[i];
}
PROBE(load) {
  for (uint i = 0; i < 4; ++i) out[i] = array[PLACE(i)];
}
#else
// These swizzles select the first WIDTH lanes. The prelude's LOAD is avoided because its pointer is
// generic in OpenCL C 2.0, which Oclgrind cannot run.
#define FIRST_1 s0
#define FIRST_2 s01
#define FIRST_4 s0123
#define FIRST_8 s01234567
#define FIRST_16 s0123456789abcdef

// Returns non-zero whole numbers that every type holds exactly. Mirrored by ArrayValues() on the
// host.
Value value_of(const uint index, const uint seed) {
  const PASTE(T, 16) lanes = (PASTE(T, 16))(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16);
  return (Value)((T)((index * MIX + seed) >> SHIFT)) + lanes.PASTE(FIRST_, WIDTH);
}

// Each work-item writes its own element.
kernel void stream(SLICED, global Value* out, const uint seed) {
  TARGET[GLOBAL_ID] = value_of((uint)GLOBAL_ID % PERIOD, seed);
}

#ifdef ARRAY_BYTES
// All work-groups write the same windows, each of WINDOW elements. The offsets arrive at run time,
// so the compiler cannot merge the stores. A value depends only on its place in the window, so the
// order of the stores does not matter. That also means that the array cannot show whether a given
// group ran, so each group writes a word to `tokens` as proof.
kernel void windows(SLICED, global uint* tokens, constant uint* offsets, const uint writes,
                    const uint seed) {
  const Value value = value_of(LOCAL_ID, seed);
  uint token = seed;
#pragma unroll 4
  for (uint write = 0; write < writes; ++write) {
    const uint offset = offsets[write];
    array[offset + LOCAL_ID] = value;
    token += offset + 1;
  }
  if (LOCAL_ID == WINDOW - 1) tokens[GROUP_ID] = token;
}

// Moves the array to `out` for the check, and leaves zeros behind.
kernel void collect(SLICED, global uint* out) {
  global uint* words = (global uint*)array;
  out[GLOBAL_ID] = words[GLOBAL_ID];
  words[GLOBAL_ID] = 0;
}
#endif
#endif
