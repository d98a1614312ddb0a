// Each kernel's comment gives its outcome by cldrive's rules, and then with --auto.
#define TILE 16

// expect: OUT_OF_BOUNDS PASS
kernel void matrix_product(global const float* a, global const float* b, global float* c, int rows,
                           int columns, int depth) {
  const int j = get_global_id(0);
  const int i = get_global_id(1);
  if (i >= rows || j >= columns) return;
  for (int k = 0; k < depth; ++k) c[i * columns + j] += a[i * depth + k] * b[k * columns + j];
}

// expect: OUT_OF_BOUNDS PASS
kernel void tiled_product(global const float* a, global const float* b, global float* c, int n) {
  local float left[TILE][TILE], right[TILE][TILE];
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_group_id(0) * TILE + x, row = get_group_id(1) * TILE + y;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

// expect: OUT_OF_BOUNDS PASS
kernel void transpose_by_local_pointer(global const float* in, global float* out, int width,
                                       local float* tile) {
  const int x = get_local_id(0), y = get_local_id(1);
  const int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  tile[y * (TILE + 1) + x] = in[(top + y) * width + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(left + y) * width + top + x] = tile[x * (TILE + 1) + y];
}

// expect: OUT_OF_BOUNDS PASS
kernel void all_column_pairs(global const float* data, global float* products, int m, int n) {
  const int first = get_global_id(0);
  for (int second = first; first < m && second < m; ++second) {
    float sum = 0;
    for (int i = 0; i < n; ++i) sum += data[i * m + first] * data[i * m + second];
    products[first * m + second] = sum;
  }
}

// expect: NO_OUTPUT PASS
kernel void one_plane(global const float* in, global float* out, int nx, int ny, int nz, int z) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (z > 0 && z < nz - 1 && y > 0 && y < ny - 1 && x > 0 && x < nx - 1) {
    const int at = (z * ny + y) * nx + x;
    out[at] = in[at - nx * ny - 1] + in[at + nx * ny + 1];
  }
}

// expect: OUT_OF_BOUNDS PASS
kernel void halo_in_three_dimensions(global const float* in, global float* out, int nx, int ny) {
  const int at = ((get_global_id(2) + 1) * ny + get_global_id(1) + 1) * nx + get_global_id(0) + 1;
  out[at] = in[at - 1] + in[at + nx] + in[at - nx * ny];
}

// The tile shrinks with each step, so only a few steps leave anything to compute.
// expect: OUT_OF_BOUNDS PASS
kernel void shrinking_tile(int steps, global const float* in, global float* out, int width,
                           int height, int border) {
  local float tile[TILE][TILE];
  const int tx = get_local_id(0), ty = get_local_id(1);
  const int inner = TILE - 2 * steps;
  const int x = inner * (int)get_group_id(0) - border + tx;
  const int y = inner * (int)get_group_id(1) - border + ty;
  const bool inside = x >= 0 && x < width && y >= 0 && y < height;
  tile[ty][tx] = inside ? in[y * width + x] : 0;
  bool computed = false;
  float value = 0;
  for (int i = 1; i <= steps; ++i) {
    barrier(CLK_LOCAL_MEM_FENCE);
    computed = inside && min(tx, ty) >= i && max(tx, ty) < TILE - i;
    if (computed) value = (tile[ty - 1][tx] + tile[ty + 1][tx] + tile[ty][tx - 1]) / 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (computed) tile[ty][tx] = value;
  }
  if (computed) out[y * width + x] = value;
}

// expect: OUT_OF_BOUNDS PASS
kernel void private_window(global const float* in, global float* out, int radius) {
  float window[9];
  for (int k = 0; k <= 2 * radius; ++k) window[k] = in[get_global_id(0) + k];
  out[get_global_id(0)] = window[0] - window[radius] + window[2 * radius];
}

// expect: OUT_OF_BOUNDS PASS
kernel void aligned_rows(global const float* in, global float4* out, int offset) {
  out[get_global_id(0)] = *(global const float4*)(in + 4 * get_global_id(0) + offset);
}
