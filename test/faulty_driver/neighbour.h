// Another process on the imagined device of clocks.cpp. As on an H100, the two take turns: the
// neighbour runs whenever we leave the device idle, and again after each of our time slices.
//   BURST_NS=N     From the moment that FROM gives, the neighbour has N ns of work to do
//   PERIOD_NS=N    every N ns [BURST_NS, which is a steady load].
//   SLICE_NS=N     The length of a turn [2 ms].
#pragma once

#include <cstdint>

namespace clgauge::faulty {

class Neighbour {
 public:
  struct Turns {
    uint64_t start;
    uint64_t end;
  };

  // When a launch that is ready at `ready`, and takes `duration` alone, starts and ends.
  Turns Share(uint64_t ready, uint64_t duration);

 private:
  void AdvanceTo(uint64_t time);
  void TakeTurn();

  uint64_t burst_ = 0;
  uint64_t period_ = 0;
  uint64_t slice_ = 0;
  uint64_t now_ = 0;
  uint64_t pending_ = 0;  // Of the neighbour's work.
  uint64_t left_of_our_turn_ = 0;
};

}  // namespace clgauge::faulty
