// Chooses which tile sizes are worth building and trying for a matrix. Large tiles have the higher
// rate, but only if they divide evenly among the compute units. For example, a 1024 x 1024 product
// has just 32 tiles of 128 x 256, which would leave most units of a large GPU idle.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/opencl/device.h"

namespace clgauge {

struct TileSpeed {
  std::string name;
  uint64_t rows;
  uint64_t columns;
  double rate;            // With every compute unit busy. Only ratios between tiles matter.
  uint64_t together = 1;  // The work-groups that must share a unit to reach that rate.
};

// The number of tiles that cover `rows` rows of an n x n product.
uint64_t TileCount(const TileSpeed& tile, uint64_t rows, uint64_t n);
// The number of those tiles that the busiest compute unit gets.
uint64_t RoundCount(const Device& device, const TileSpeed& tile, uint64_t rows, uint64_t n);

// Returns the names of the few `rivals` that are estimated to be fastest for an n x n product, in
// the order that they have in `rivals`.
std::vector<std::string> LikeliestTiles(const Device& device, uint64_t n,
                                        const std::vector<TileSpeed>& rivals);

// Tiles run in rounds of one for each compute unit, and the last round may leave most units idle.
// Returns the number of rows that the earlier rounds cover, which is always less than n.
uint64_t RowsInFullRounds(const Device& device, uint64_t n, uint64_t tile_rows,
                          uint64_t tile_columns);

// Suppose that the first of `rivals` computes the rows of its full rounds. Returns the best tile
// for the remaining rows, if that pair is estimated to beat every single tile.
std::optional<std::string> TileForLastRows(const Device& device, uint64_t n,
                                           const std::vector<TileSpeed>& rivals);

}  // namespace clgauge
