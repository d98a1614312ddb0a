// The few figures that say what a device can do, each the best of the built-in cases for it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/report/rows.h"

namespace clgauge {

struct HeadlineFigure {
  std::string title;
  // The best, or else one that says why there is no figure. Unset if no case for it was chosen.
  std::optional<Row> row;
  const char* rate = nullptr;  // The counter that is the figure. Null if the row's time is.
  double speed = 0;            // Higher is better, in a unit of this headline's own.
  bool is_incomplete = false;  // A case that might have been better failed, or could not run now.
};

class Headlines {
 public:
  explicit Headlines(const std::vector<Row>& rows = {});

  // Takes a run's rows in their order, repetitions and aggregates alike.
  void Add(const Row& row);
  // The same titles in the same order, whatever the rows.
  std::vector<HeadlineFigure> Figures() const;

 private:
  // The names of the cases that compete for one headline.
  struct Candidates {
    std::vector<std::string> own;
    std::vector<std::string> rivals;
  };

  std::vector<Candidates> candidates_;
  std::map<std::string, Row> cases_;
};

}  // namespace clgauge
