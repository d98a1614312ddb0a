#include "bench/math/grid.h"

#include <algorithm>

#include "support/system/units.h"

namespace clgauge::math {

Grid::Grid(Session& session, const Builtin& builtin) : rows_(kPoints / builtin.type.columns) {
  const Type& type = builtin.type;
  const Function& function = builtin.function;
  const auto random = [&](uint64_t low, uint64_t high) {
    return session.Random<uint64_t>(1, low, high - 1).front();
  };
  // The ranges below are in bit patterns, where adding 1 gives the next representable number. The
  // rows take the domain's octaves (ranges between two powers of two) in turn.
  const uint64_t octave = uint64_t{1} << (type.digits - 1);
  const uint64_t lowest = type.PatternOf(function.x.low);
  const uint64_t highest = type.PatternOf(function.x.high);
  for (size_t row = 0; row < rows_.size(); ++row) {
    const uint64_t low = lowest + row % DivideUp(highest - lowest, octave) * octave;
    const uint64_t high = std::min(low + octave, highest);
    const uint64_t step =
        ((high - low) / type.columns - 1) | 1;  // Odd, so that x's last bits vary too.
    const uint64_t first = random(low, high - step * (type.columns - 1));
    const uint64_t y = random(type.PatternOf(function.y.low), type.PatternOf(function.y.high));
    rows_[row] = {.first_x = type.ValueOf(first),
                  .step = type.ValueOf(first + step) - type.ValueOf(first),
                  .y = type.ValueOf(y)};
  }

  std::vector<uint64_t> words;
  for (const auto field : {&Row::first_x, &Row::step, &Row::y}) {
    for (const Row& row : rows_) words.push_back(type.PatternOf(row.*field));
  }
  buffer_ = type.WordBytes() == sizeof(uint64_t)
                ? Upload(session, words)
                : Upload(session, std::vector<uint32_t>(words.begin(), words.end()));
}

}  // namespace clgauge::math
