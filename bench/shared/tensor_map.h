// Descriptors for Hopper's tensor memory accelerator. CUDA's driver makes them on the host. OpenCL
// has no such call, so a kernel writes each one, and the host reads it back to pass it by value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/measure/session.h"
#include "support/opencl/buffer.h"

namespace clgauge {

// A row-major matrix of halves or floats, and the boxes in which it is copied.
struct BoxedMatrix {
  Buffer buffer;
  uint64_t element_bytes;
  uint64_t columns;  // A row must be a multiple of 16 bytes, or the map must not be used.
  uint64_t rows;
  uint64_t box_columns;
  uint64_t box_rows;
  bool is_swizzled = false;  // In local memory, for boxes that are 128 bytes wide.
};

// Making them takes PTX 8.3, which came with driver 545.
bool CanMakeTensorMaps(Session& session);
// Adds kernels/tensor_map.cl to `program`, for a kernel that takes `count` maps. Throws a Skip if
// they cannot be made.
void UseTensorMaps(Session& session, ProgramSpec& program, size_t count);
// Returns the bytes of such a kernel's TensorMaps argument.
std::vector<std::byte> MakeTensorMaps(Session& session, const std::vector<BoxedMatrix>& matrices);

}  // namespace clgauge
