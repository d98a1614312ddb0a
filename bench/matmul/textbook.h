// The textbook kernels, which matmul/tuned may also try.
#pragma once

#include <string_view>

#include "bench/matmul/matrices.h"

namespace clgauge {

// `rung` is naive, transposed, tiled or register_tiled.
Launch ByTextbook(Session& session, const Matrices& m, std::string_view rung);

}  // namespace clgauge
