#include "test/faulty_driver/neighbour.h"

#include <algorithm>

#include "test/faulty_driver/layer.h"

namespace clgauge::faulty {

void Neighbour::AdvanceTo(uint64_t time) {
  if (time / period_ > now_ / period_) pending_ = burst_;
  now_ = time;
}

void Neighbour::TakeTurn() {
  const uint64_t turn = std::min(pending_, slice_);
  pending_ -= turn;
  AdvanceTo(now_ + turn);
  left_of_our_turn_ = slice_;
}

Neighbour::Turns Neighbour::Share(uint64_t ready, uint64_t duration) {
  burst_ = static_cast<uint64_t>(Number("BURST_NS", 0));
  if (burst_ == 0 || !Armed()) return {ready, ready + duration};
  period_ = static_cast<uint64_t>(Number("PERIOD_NS", Number("BURST_NS", 0)));
  slice_ = static_cast<uint64_t>(Number("SLICE_NS", 2e6));

  if (ready > now_) {  // We left the device to the neighbour until then.
    const uint64_t alone = std::min(ready - now_, ready % period_);
    AdvanceTo(ready);
    pending_ -= std::min(pending_, alone);
    TakeTurn();
  }
  const uint64_t start = now_;
  while (duration > 0) {
    if (left_of_our_turn_ == 0) TakeTurn();
    const uint64_t part = std::min(duration, left_of_our_turn_);
    AdvanceTo(now_ + part);
    duration -= part;
    left_of_our_turn_ -= part;
  }
  return {start, now_};
}

}  // namespace clgauge::faulty
