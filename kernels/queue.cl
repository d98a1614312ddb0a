// The least work that proves that this particular launch ran: each launch writes a slot of its own.
kernel void sign_in(global uint* slots, const uint slot, const uint token) {
  slots[slot] = token + slot;
}

// Keeps compute units busy for `trips` trips of 16 steps each, and hardly touches memory. Mirrored
// on the host by Step::kSquare in bench/shared/recurrence.h.
#define STEP (x += y * y, y += x * x);
kernel void stay_busy(SLICED, global uint* out, global const uint* first_x,
                      global const uint* first_y, const uint trips) {
  uint x = first_x[GLOBAL_ID % STARTS];
  uint y = first_y[GLOBAL_ID % STARTS];
  for (uint left = trips; left > 0; --left) {
    TWICE(TIMES_8(STEP))
  }
  out[GLOBAL_ID] = x + y;
}
