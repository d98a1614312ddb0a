// A plain implementation of Hopper's tensor memory accelerator, after the PTX ISA. As in ptx.cl, a
// copy happens only when it is waited for, and a load spoils its target at once.

// The fields of a tensor map, in a layout of our own. Each has two words, for the two dimensions.
enum MapField { global_address, rank, global_dim, global_stride, box_dim, element_stride, elemtype, swizzle_mode };

void SetField(global void* map, enum MapField field, uint dimension, ulong value) {
  if (field == global_address) ((global ulong*)map)[0] = value;
  else ((global uint*)map)[2 * field + dimension] = value;
}

uint BytesOfElement(const uint2* map) { return map[elemtype].x == 6 ? 2 : map[elemtype].x == 7 ? 4 : 0; }
uint BytesOfBox(ulong address) {
  const uint2* map = (const uint2*)address;
  return map[box_dim].x * map[box_dim].y * BytesOfElement(map);
}

// Copies a box from its matrix, with zeros for what is beyond it, or else to its matrix.
void CopyBox(State* state, PendingBox box, bool loads) {
  const uint2* map = (const uint2*)box.map;
  const uint bytes = BytesOfElement(map);
  const uint width = map[box_dim].x * bytes, swizzle = map[swizzle_mode].x;
  const bool is_laid_out = swizzle == 3 ? width == 128 && box.address % 1024 == 0
                                        : swizzle == 0 && width % 16 == 0 && box.address % 128 == 0;
  // The card would refuse the rest of these, so here nothing is copied.
  if (map[rank].x != 1 || !is_laid_out || any(map[element_stride] != 1) || any(map[box_dim] > 256) ||
      map[global_stride].x % 16 != 0) return;
  for (uint i = 0; i < BytesOfBox(box.map); ++i) {
    const uint2 at = box.corner + (uint2)(i % width / bytes, i / width);
    const bool is_inside = all(at < map[global_dim]);
    global uchar* far = (global uchar*)as_ulong(map[global_address]) + (ulong)at.y * map[global_stride].x + at.x * bytes + i % bytes;
    local uchar* near = Shared(state, box.address + (swizzle ? i ^ (i >> 7 & 7) << 4 : i));
    if (loads) *near = is_inside ? *far : 0;
    else if (is_inside) *far = *near;
  }
}

// A barrier holds the arrivals that make a phase, and the arrivals so far.
local uint* Barrier(State* state, uint address) { return (local uint*)Shared(state, address); }

void LoadBox(State* state, uint to, ulong map, uint x, uint y, uint barrier) {
  const uint bytes = BytesOfBox(map);
  for (uint i = 0; i < bytes; ++i) *Shared(state, to + i) = 0x7F;
  if (bytes == state->expected_bytes) atomic_inc(Barrier(state, barrier) + 1);
  state->loads[state->loads_requested++ % 8] = (PendingBox){map, (uint2)(x, y), to, barrier};
}

// Where the card would hang or go on too early, the boxes stay spoilt.
void WaitAlone(State* state, uint address, uint parity) {
  const uint count = Barrier(state, address)[0], arrivals = Barrier(state, address)[1];
  if (state->loads_completed < state->loads_requested) {
    const PendingBox box = state->loads[state->loads_completed++ % 8];
    if (box.wait == address && arrivals % count == 0 && (arrivals / count - 1) % 2 == parity) CopyBox(state, box, true);
  }
}

// For a wait by the whole group.
void WaitForPhase(State* state, uint address, uint parity) {
  barrier(CLK_LOCAL_MEM_FENCE);
  WaitAlone(state, address, parity);
  barrier(CLK_LOCAL_MEM_FENCE);
}

void StoreBox(State* state, ulong map, uint x, uint y, uint from) {
  state->stores[state->stores_requested++ % 8] = (PendingBox){map, (uint2)(x, y), from, state->committed_groups};
}

// Completes the stores of all but the latest `pending` groups.
void WaitForStores(State* state, int pending) {
  for (; state->stores_completed < state->stores_requested; ++state->stores_completed) {
    const PendingBox box = state->stores[state->stores_completed % 8];
    if ((int)(state->committed_groups - box.wait) <= pending) return;
    CopyBox(state, box, false);
  }
}
