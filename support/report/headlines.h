// Headlines are the few figures that sum up a device, such as its float rate. Each is the best
// result among the built-in cases that measure it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/report/rows.h"

namespace clgauge {

struct HeadlineFigure {
  std::string title;
  // The best row, or else a row that says why there is no figure. Unset if none of this headline's
  // cases was chosen.
  std::optional<Row> row;
  // The name of the counter that holds the figure. Null if the figure is the row's time.
  const char* rate = nullptr;
  double speed = 0;            // Higher is better. The unit depends on the headline.
  bool is_incomplete = false;  // A case that might have been better failed, or could not run now.
};

class Headlines {
 public:
  explicit Headlines(const std::vector<Row>& rows = {});

  // Call this with each of a run's rows in order, both repetitions and aggregates.
  void Add(const Row& row);
  // Always returns the same titles in the same order, whichever rows were added.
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
