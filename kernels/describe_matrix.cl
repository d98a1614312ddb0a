// Writes a tensor map, for which OpenCL has no call. See bench/shared/tensor_map.h.

#define SET(field, ...) \
  asm volatile(HOPPER "tensormap.replace.tile." field ";" ::__VA_ARGS__ : "memory")

// Map `index` must hold zeros.
kernel void describe(SLICED, global TensorMaps* maps, const uint index, global const uchar* matrix,
                     const uint element_bytes, const uint columns, const uint rows,
                     const uint box_columns, const uint box_rows, const uint is_swizzled) {
  maps->matrices[index] = (ulong)matrix;
  global uchar* map = maps->maps[index];
  SET("global_address.global.b1024.b64 [%0], %1", "l"(map), "l"(matrix));
  SET("rank.global.b1024.b32 [%0], 1", "l"(map));  // The number of the last dimension.
  SET("global_dim.global.b1024.b32 [%0], 0, %1", "l"(map), "r"(columns));
  SET("global_dim.global.b1024.b32 [%0], 1, %1", "l"(map), "r"(rows));
  SET("global_stride.global.b1024.b64 [%0], 0, %1", "l"(map), "l"((ulong)columns * element_bytes));
  SET("box_dim.global.b1024.b32 [%0], 0, %1", "l"(map), "r"(box_columns));
  SET("box_dim.global.b1024.b32 [%0], 1, %1", "l"(map), "r"(box_rows));
  SET("element_stride.global.b1024.b32 [%0], 0, %1", "l"(map), "r"(1));
  SET("element_stride.global.b1024.b32 [%0], 1, %1", "l"(map), "r"(1));
  if (element_bytes == 2) SET("elemtype.global.b1024.b32 [%0], 6", "l"(map));  // Half.
  if (element_bytes == 4) SET("elemtype.global.b1024.b32 [%0], 7", "l"(map));  // Float.
  if (is_swizzled) SET("swizzle_mode.global.b1024.b32 [%0], 3", "l"(map));
}

PROBE(probe) { out[0] = in[0] + in[1]; }
