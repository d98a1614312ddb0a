// Watches work-items run, one after another, and fills in a survey.
#pragma once

#include <array>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "support/planner/fit/survey.h"
#include "support/simulator/machine.h"

namespace clgauge::drive {

class Surveyor : public sim::Observer {
 public:
  enum Standing { kInside, kNext, kDistant };

  Surveyor(const LaunchProblem& problem, const std::vector<Knob>& knobs, const LaunchSpec& launch,
           Survey& survey);

  void Start(const ItemId& id, Standing standing);
  void Before(const sim::Instruction& in, const Word* r) override;
  // Returns whether the work-item wrote to global memory.
  bool Finish();

 private:
  // What one instruction has done in the present work-item.
  struct Progress {
    size_t item = SIZE_MAX;
    Site* site = nullptr;
    size_t runs = 0;
    double farthest = 0;
    uint64_t time = 0;
    Limit* limit = nullptr;
    double gap = 0;
    bool was_near = false;
    bool was_far = false;
  };

  Progress& ProgressOf(const sim::Instruction& in);
  void Access(const sim::Instruction& in, sim::Register pointer, Word address, size_t size,
              bool stores);
  void Divide(const sim::Instruction& in, const Word* r);
  void Compare(const sim::Instruction& in, const Word* r);
  void MeetLimit(const sim::Instruction& in, Slope& slope, double gap);
  void Seek(const sim::Instruction& in, const Slope& element, const Slope& other, Word value);
  void Relate(const Slope& a, const Slope& b);

  const LaunchProblem& problem_;
  const LaunchSpec& launch_;
  Survey& survey_;
  Slopes slopes_;
  std::unordered_map<const sim::Instruction*, Progress> progress_;
  std::array<uint64_t, kMaxKnobs> compared_at_{};
  std::map<size_t, std::set<double>> written_;
  ItemId id_{};
  Standing standing_ = kInside;
  size_t item_ = 0;
  uint64_t time_ = 0;
  bool stored_ = false;
};

}  // namespace clgauge::drive
