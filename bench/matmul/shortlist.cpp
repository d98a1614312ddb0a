#include "bench/matmul/shortlist.h"

#include <algorithm>
#include <map>
#include <set>

#include "support/system/units.h"

namespace clgauge {
namespace {

constexpr size_t kLongestShortlist = 3;
constexpr double kErrorOfEstimate = 1.08;
constexpr double kLeastGainOfPair = 1.005;

// Estimates the busiest compute unit's time for `rows` of the product's n rows, in arbitrary units.
double EstimatedTime(const Device& device, const TileSpeed& tile, uint64_t rows, uint64_t n) {
  const uint64_t rounds = RoundCount(device, tile, rows, n);
  return static_cast<double>(std::max(rounds, tile.together) * tile.rows * tile.columns) /
         tile.rate;
}

}  // namespace

uint64_t TileCount(const TileSpeed& tile, uint64_t rows, uint64_t n) {
  return DivideUp(rows, tile.rows) * DivideUp(n, tile.columns);
}

uint64_t RoundCount(const Device& device, const TileSpeed& tile, uint64_t rows, uint64_t n) {
  return DivideUp(TileCount(tile, rows, n), device.compute_units);
}

std::vector<std::string> LikeliestTiles(const Device& device, uint64_t n,
                                        const std::vector<TileSpeed>& rivals) {
  std::multimap<double, size_t> by_time;
  for (size_t i = 0; i < rivals.size(); ++i) {
    by_time.emplace(EstimatedTime(device, rivals[i], n, n), i);
  }
  std::set<size_t> likeliest;
  for (const auto& [time, index] : by_time) {
    if (time > kErrorOfEstimate * by_time.begin()->first) break;
    if (likeliest.size() < kLongestShortlist) likeliest.insert(index);
  }
  std::vector<std::string> names;
  names.reserve(likeliest.size());
  for (const size_t index : likeliest) names.push_back(rivals[index].name);
  return names;
}

uint64_t RowsInFullRounds(const Device& device, uint64_t n, uint64_t tile_rows,
                          uint64_t tile_columns) {
  const uint64_t across = DivideUp(n, tile_columns);
  const uint64_t rounds = (DivideUp(n, tile_rows) * across - 1) / device.compute_units;
  return rounds * device.compute_units / across * tile_rows;
}

std::optional<std::string> TileForLastRows(const Device& device, uint64_t n,
                                           const std::vector<TileSpeed>& rivals) {
  const TileSpeed& first = rivals.front();
  const uint64_t first_rows = RowsInFullRounds(device, n, first.rows, first.columns);
  if (first_rows == 0) return std::nullopt;
  const auto time = [&](const TileSpeed& tile, uint64_t rows) {
    return EstimatedTime(device, tile, rows, n);
  };
  const auto fastest_for = [&](uint64_t rows) {
    return std::ranges::min(rivals, {}, [&](const TileSpeed& tile) { return time(tile, rows); });
  };
  const TileSpeed last = fastest_for(n - first_rows);
  const double as_pair = time(first, first_rows) + time(last, n - first_rows);
  if (kLeastGainOfPair * as_pair > time(fastest_for(n), n)) return std::nullopt;
  return last.name;
}

}  // namespace clgauge
