// The matrix product for CPUs: packed panels, blocked for the registers and the caches.
#pragma once

#include <cstdint>

#include "bench/matmul/matrices.h"

namespace clgauge {

// A work-item keeps `rows` by `columns` sums in registers. `columns` is a multiple of 16.
Launch ByPanels(Session& session, const Matrices& m, uint64_t rows, uint64_t columns);

}  // namespace clgauge
