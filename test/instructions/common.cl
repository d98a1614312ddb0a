// What the plain implementations of GPUs' instructions share. rewrite.py gives each kernel a
// `state`, through which work-items see each other's operands. Every work-item of a group must
// reach each matrix instruction.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

enum ElementType { f16, bf16, tf32, f64, s8, e4m3 };

typedef struct {
  uint a[8];
  uint b[8];
} LaneOperands;

typedef struct {
  local uchar* to;
  global const uchar* from;
  uint bytes;
  uint group;
} PendingCopy;

// A copy by the tensor memory accelerator. `wait` is a load's barrier, or a store's group.
typedef struct {
  ulong map;
  uint2 corner;
  uint address, wait;
} PendingBox;

typedef struct {
  local LaneOperands* lanes;  // One for each work-item.
  local uchar* window;        // The kernel's own array in local memory.
  PendingCopy copies[64];     // A ring.
  uint requested, completed, committed_groups;
  PendingBox loads[8], stores[8];  // Rings.
  uint loads_requested, loads_completed, stores_requested, stores_completed;
  uint expected_bytes;  // What the barrier has been told of the next load.
} State;

uint BitsOf(enum ElementType type) { return type <= bf16 ? 16 : type <= f64 ? 32 : 8; }

// Only halves may be subnormal. A double has been converted to a float.
inline float Decoded(uint bits, enum ElementType type) {
  switch (type) {
    case f16:
      if ((bits & 0x7C00) == 0) return (bits & 0x3FF) * (bits >> 15 ? -0x1p-24f : 0x1p-24f);
      return as_float(bits >> 15 << 31 | ((bits & 0x7FFF) + (112 << 10)) << 13);
    case e4m3:
      return (bits & 0x7F) == 0 ? 0 : as_float(bits >> 7 << 31 | ((bits & 0x7F) + (120 << 3)) << 20);
    case bf16:
      return as_float(bits << 16);
    case s8:
      return (char)bits;
    default:
      return as_float(bits);
  }
}

// The first element is in the lowest bits.
inline float ElementAt(local const uint* words, uint index, enum ElementType type) {
  const uint bits = BitsOf(type);
  return Decoded(words[index * bits / 32] >> index * bits % 32 & 0xFFFFFFFF >> (32 - bits), type);
}

// Publishes the work-item's operands, and returns those of the first lane of its wave.
local LaneOperands* Exchange(State* state, uint8 a, uint8 b, uint wave) {
  const uint item = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  vstore8(a, 0, state->lanes[item].a);
  vstore8(b, 0, state->lanes[item].b);
  barrier(CLK_LOCAL_MEM_FENCE);
  return state->lanes + item / wave * wave;
}
