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
  // Whether a box gets the 128-byte swizzle in local memory. It must then be 128 bytes wide.
  bool is_swizzled = false;
};

// Whether the device is a Hopper GPU whose driver can write tensor maps. That takes PTX 8.3, which
// came with driver 545.
bool CanMakeTensorMaps(Session& session);
// Adds kernels/tensor_map.cl to `program`, for a kernel that takes `count` maps. Throws a Skip if
// CanMakeTensorMaps is false.
void UseTensorMaps(Session& session, ProgramSpec& program, size_t count);
// Returns the bytes of a kernel's TensorMaps argument, with one map for each of `matrices`.
std::vector<std::byte> MakeTensorMaps(Session& session, const std::vector<BoxedMatrix>& matrices);

}  // namespace clgauge
