// Plain implementations of NVIDIA's instructions, after the PTX ISA and CUTLASS's layouts.
//
// An asynchronous copy spoils its target at once, and arrives only when it is waited for. So a
// kernel fails if it reads too early, or asks for a copy over data that are still in use. wgmma,
// however, is complete when it is issued.

// An address in local memory has 18 bits. The kernels take them from a real pointer.
local uchar* Shared(State* state, uint address) {
  return state->window + ((address - (uint)(size_t)state->window) & 0x3FFFF);
}

void CopyAsync(State* state, uint to, global const void* from, uint bytes) {
  const PendingCopy copy = {Shared(state, to), from, bytes, state->committed_groups};
  for (uint i = 0; i < bytes; ++i) copy.to[i] = 0x7F;
  // A misaligned copy is an error on the card, so here it never arrives.
  if (to % bytes == 0 && (size_t)from % bytes == 0) state->copies[state->requested++ % 64] = copy;
}

// Completes the copies of all but the latest `pending` groups.
void WaitForCopies(State* state, int pending) {
  for (; state->completed < state->requested; ++state->completed) {
    const PendingCopy copy = state->copies[state->completed % 64];
    if ((int)(state->committed_groups - copy.group) <= pending) return;
    for (uint i = 0; i < copy.bytes; ++i) copy.to[i] = copy.from[i];
  }
}

// ldmatrix.m8n8.x4: lane 8 * j + i gives the address of row i of matrix j.
uint4 LoadMatrices(State* state, uint address) {
  local const LaneOperands* warp = Exchange(state, (uint8)address, 0, 32);
  const uint lane = get_local_id(0) % 32;
  uint words[4];
  for (uint j = 0; j < 4; ++j) words[j] = ((local uint*)Shared(state, warp[8 * j + lane / 4].a[0]))[lane % 4];
  return vload4(0, words);
}

// An entry of an A of `rows` rows, 8 or 16, that a warp holds in registers.
inline float EntryOfA(local const LaneOperands* warp, uint rows, uint row, uint k, enum ElementType type) {
  const uint in_word = 32 / BitsOf(type), word = k / in_word;
  const uint reg = row / 8 + rows / 8 * (word / 4);
  return ElementAt(&warp[row % 8 * 4 + word % 4].a[reg], k % in_word, type);
}

// Returns the lane's part of A * B.
float4 Mma(State* state, uint8 a, uint8 b, uint rows, uint depth, enum ElementType type) {
  local const LaneOperands* warp = Exchange(state, a, b, 32);
  const uint lane = get_local_id(0) % 32, in_word = 32 / BitsOf(type);
  float sums[4] = {0};
  for (uint i = 0; i < rows / 4; ++i) {
    const uint row = lane / 4 + i / 2 * 8, column = lane % 4 * 2 + i % 2;
    for (uint k = 0; k < depth; ++k) {
      const uint word = k / in_word;
      sums[i] += EntryOfA(warp, rows, row, k, type) *
                 ElementAt(&warp[column * 4 + word % 4].b[word / 4], k % in_word, type);
    }
  }
  return vload4(0, sums);
}

// Entry k of row or column `line` of the matrix in local memory that a descriptor describes.
inline float Described(State* state, ulong descriptor, uint line, uint k, enum ElementType type) {
  const uint start = (descriptor & 0x3FFF) * 16, leading = (descriptor >> 16 & 0x3FFF) * 16,
             stride = (descriptor >> 32 & 0x3FFF) * 16, swizzle = descriptor >> 62;
  const uint byte = k * BitsOf(type) / 8;
  uint address = start + line / 8 * stride + line % 8 * 16 + byte / 16 * leading + byte % 16;
  if (swizzle == 1) {
    address = start + line / 8 * stride + line % 8 * 128 + byte;
    address ^= (address >> 7 & 7) << 4;
  } else if (swizzle != 0) {
    return NAN;  // No kernel uses these layouts.
  }
  return ElementAt((local const uint*)Shared(state, address & ~3u), address % 4 * 8 / BitsOf(type), type);
}

// Writes the work-item's part of A * B. A is in `warp`'s registers unless that is null.
inline void Wgmma(State* state, float* sums, local const LaneOperands* warp, ulong a, ulong b, uint columns,
                  uint depth, enum ElementType type) {
  const uint lane = get_local_id(0) % 32, top = get_local_id(0) % 128 / 32 * 16;
  float rows[2][32];
  for (uint i = 0; i < 2 * depth; ++i) {
    const uint row = lane / 4 + i / depth * 8, k = i % depth;
    rows[i / depth][k] = warp ? EntryOfA(warp, 16, row, k, type) : Described(state, a, top + row, k, type);
  }
  for (uint i = 0; i < columns / 4; ++i) {
    float2 pair = 0;
    for (uint k = 0; k < depth; ++k)
      pair += (float2)(rows[0][k], rows[1][k]) * Described(state, b, i / 2 * 8 + lane % 4 * 2 + i % 2, k, type);
    sums[i / 2 * 4 + i % 2] = pair.x;
    sums[i / 2 * 4 + i % 2 + 2] = pair.y;
  }
}
