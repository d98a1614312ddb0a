// Tests the optional scalar type T, on values that are exact even in half.
PROBE(probe) { out[0] = (uint)((T)(in[0] % 32) * (T)(in[1] % 32) + (T)(in[2] % 32)); }
