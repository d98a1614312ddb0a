// For the guards around buffers, which are all that is left under --noprecheck.

kernel void write_at(global int* a, int offset) {
  if (get_global_id(0) == 0) a[offset] = 7;
}

kernel void read_at(global const int* a, global int* out, int offset) {
  out[get_global_id(0)] += a[offset];
}
