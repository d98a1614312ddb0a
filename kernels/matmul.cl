// The textbook kernels for C = A * B, for square row-major matrices of any size n.

#define PRODUCT(name)                                                                \
  kernel void name(SLICED, global float* restrict c, global const float* restrict a, \
                   global const float* restrict b, const uint n)
#define AT(matrix, row, column) matrix[(size_t)(row)*n + (column)]
#define AT_OR_ZERO(matrix, row, column) ((row) < n && (column) < n ? AT(matrix, row, column) : 0.0f)

// Gives each work-item one element, at `row` and `column`. A work-group covers part of one row.
#define TAKE_ONE_ELEMENT                                         \
  const uint across = (n + GROUP_SIZE - 1) / GROUP_SIZE;         \
  const uint row = GROUP_ID / across;                            \
  const uint column = GROUP_ID % across * GROUP_SIZE + LOCAL_ID; \
  if (column >= n) return

PRODUCT(naive) {
  TAKE_ONE_ELEMENT;
  float sum = 0.0f;
  for (uint k = 0; k < n; ++k) sum += AT(a, row, k) * AT(b, k, column);
  AT(c, row, column) = sum;
}

kernel void transpose(SLICED, global float* restrict out, global const float* restrict in,
                      const uint n) {
  TAKE_ONE_ELEMENT;
  AT(out, row, column) = AT(in, column, row);
}

// `b` is transposed, so that a work-item reads both operands at consecutive addresses.
PRODUCT(transposed) {
  TAKE_ONE_ELEMENT;
  float sum = 0.0f;
  for (uint k = 0; k < n; ++k) sum += AT(a, row, k) * AT(b, column, k);
  AT(c, row, column) = sum;
}

#ifdef SIDE
// A group of SIDE x SIDE work-items shares tiles in local memory. Each work-item keeps BLOCK x
// BLOCK results in registers. BLOCK is 1 for matmul/tiled, and 4 for matmul/register_tiled.
#define TILE (SIDE * BLOCK)
PRODUCT(tiled) {
  local float a_tile[TILE][SIDE];
  local float b_tile[SIDE][TILE];
  const uint across = (n + TILE - 1) / TILE;
  const uint x = LOCAL_ID % SIDE;
  const uint y = LOCAL_ID / SIDE;
  const uint row = GROUP_ID / across * TILE + y;
  const uint column = GROUP_ID % across * TILE + x;
  float sums[BLOCK][BLOCK] = {{0.0f}};
  for (uint depth = 0; depth < n; depth += SIDE) {
    UNROLLED for (uint i = 0; i < TILE; i += SIDE) {
      a_tile[y + i][x] = AT_OR_ZERO(a, row + i, depth + x);
      b_tile[y][x + i] = AT_OR_ZERO(b, depth + y, column + i);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint k = 0; k < SIDE; ++k) {
      UNROLLED for (uint i = 0; i < BLOCK; ++i) {
        UNROLLED for (uint j = 0; j < BLOCK; ++j) {
          sums[i][j] += a_tile[y + i * SIDE][k] * b_tile[k][x + j * SIDE];
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  UNROLLED for (uint i = 0; i < BLOCK; ++i) {
    UNROLLED for (uint j = 0; j < BLOCK; ++j) {
      if (row + i * SIDE < n && column + j * SIDE < n) {
        AT(c, row + i * SIDE, column + j * SIDE) = sums[i][j];
      }
    }
  }
}
#endif
