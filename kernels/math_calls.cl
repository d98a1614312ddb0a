// The math family's kernels, which call built-in math functions on vectors of T. The host defines
// KERNELS as a list with one KERNEL for each function, whose `call` is an expression in x and y.
//
// The compiler must not be able to drop a call or move it out of the loop. So the arguments are a
// grid of ROWS by COLUMNS, which bench/math/grid.h describes, and no argument comes twice. Each
// lane of a work-item goes along one row, and adds up the bit patterns of its results. This costs
// two additions per call.

// A bit pattern is stored and added as a WORD, which for half is wider than its BITS.
typedef VECTOR(T) Value;
typedef VECTOR(WORD) Word;

// Bit patterns are converted through a union, because NVIDIA's compiler has half but few of the
// built-in functions that take one.
typedef union {
  Value value;
  VECTOR(BITS) bits;
} Pattern;

Value ValueAt(global const WORD* words) {
  Pattern pattern;
  pattern.bits = CONVERT(BITS, LOAD(words));
  return pattern.value;
}

Word WordOf(Value value) {
  Pattern pattern;
  pattern.value = value;
  return CONVERT(WORD, pattern.bits);
}

// In a timed launch, each lane goes along a whole row. To measure accuracy, the host launches the
// same kernel with `calls` equal to `in_trip` and with `keeps_results` set, so the code whose
// accuracy is judged is the code that is timed.
//
// The order of the statements in a trip saves instructions on a GPU: a call may overwrite the
// register of its x, and two results are added in one instruction.
#define KERNEL(name, in_trip, call)                                                          \
  kernel void name(SLICED, global WORD* sums, global WORD* results, global const WORD* grid, \
                   const uint calls, const uint keeps_results) {                             \
    const uint row = (uint)GLOBAL_ID * WIDTH % ROWS;                                         \
    const uint column = (uint)GLOBAL_ID * WIDTH / ROWS * calls % COLUMNS;                    \
    const Value y = ValueAt(grid + 2 * ROWS + row);                                          \
    const Value step = ValueAt(grid + ROWS + row);                                           \
    Value next = ValueAt(grid + row) + (T)(float)column * step;                              \
    Word latest[in_trip];                                                                    \
    Word sum = 0;                                                                            \
    _Pragma("unroll 1") for (uint done = 0; done < calls; done += in_trip) {                 \
      UNROLLED for (int i = 0; i < in_trip; ++i) {                                           \
        const Value x = next;                                                                \
        next += step;                                                                        \
        latest[i] = WordOf(call);                                                            \
      }                                                                                      \
      UNROLLED for (int i = 0; i < in_trip; ++i) sum += latest[i];                           \
    }                                                                                        \
    STORE(sum, sums + GLOBAL_ID * WIDTH);                                                    \
    if (!keeps_results) return;                                                              \
    UNROLLED for (int i = 0; i < in_trip; ++i) {                                             \
      STORE(latest[i], results + (column + i) * ROWS + row);                                 \
    }                                                                                        \
  }

KERNELS
