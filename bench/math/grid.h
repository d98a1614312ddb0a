// The arguments at which a math case calls its function. They must all differ, be cheap for the
// kernel to generate, and be known exactly to the host. So they form a grid: along a row, y keeps
// one random value, and x rises in equal steps from a random start. Within a row, x stays between
// two neighbouring powers of two, so adding a step is exact however the device rounds.
#pragma once

#include <cstdint>
#include <vector>

#include "bench/math/functions.h"
#include "support/measure/session.h"

namespace clgauge::math {

class Grid {
 public:
  // Point number p is in row p % rows() and column p / rows().
  static constexpr uint32_t kPoints = 1 << 17;

  Grid(Session& session, const Builtin& builtin);

  uint32_t rows() const { return rows_.size(); }
  double X(uint32_t point) const {
    const uint32_t column = point / rows();
    return RowOf(point).first_x + column * RowOf(point).step;
  }
  double Y(uint32_t point) const { return RowOf(point).y; }
  // The grid on the device, as bit patterns: every row's first x, then every step, then every y.
  const Buffer& buffer() const { return buffer_; }

 private:
  struct Row {
    double first_x;
    double step;
    double y;
  };

  const Row& RowOf(uint32_t point) const { return rows_[point % rows()]; }

  std::vector<Row> rows_;
  Buffer buffer_;
};

}  // namespace clgauge::math
