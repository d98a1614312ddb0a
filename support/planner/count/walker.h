// Tallies the work of one work-item without its group, and without running most trips of its loops.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "support/planner/count/loops.h"
#include "support/planner/count/sweep.h"
#include "support/simulator/machine.h"
#include "support/simulator/memory.h"

namespace clgauge::drive::count {

using ItemId = std::array<uint64_t, 3>;

class Walker {
 public:
  Walker(const sim::Code& code, const LaunchSpec& launch, const std::vector<Argument>& arguments);

  // Starts a count, with or without footprints.
  void Reset(int64_t steps, bool follows_bytes);
  Effort& effort() { return effort_; }
  bool has_overrun() const { return has_overrun_; }

  // Throws Uncountable if a branch or an address needs what was left out.
  Tally Walk(const ItemId& id);
  // The dividends and divisors of that work-item's integer divisions, shifts and masks.
  std::set<std::pair<Word, Word>> DivisionsOf(const ItemId& id);

 private:
  // What a value comes from, as bits.
  enum Origin : uint8_t {
    kData = 1,
    kAtomic = 2,   // Good for a branch, as if nothing contended, but not for an address.
    kUnknown = 4,  // The group, or trips that were passed over.
  };
  struct State {
    std::vector<Word> values;
    std::vector<uint8_t> origins;
    std::vector<uint8_t> region_origins;
    size_t store_count = 0;
  };
  // How a loop's registers go on from the start of some trip.
  struct Course {
    const Loop& loop;
    State state;
    std::vector<std::pair<sim::Register, Word>> steps;
  };
  // One run of a loop that reaches no buffer, which stands for all others.
  struct Summary {
    Tally tally;
    size_t exit = 0;
    std::vector<size_t> stored_regions;
  };
  static constexpr size_t kLost = SIZE_MAX;

  // These return the instruction to go on at, or kLost.
  // Runs until control comes back to `first`, or leaves the range.
  size_t Run(size_t first, size_t last, Tally& tally);
  size_t Branch(size_t at, Tally& tally);
  size_t RunLoop(size_t number, Tally& tally);
  size_t RunTrips(size_t number, Tally& tally);

  void Compute(const sim::Instruction& in);
  bool Access(size_t at, Tally& tally);
  // These fail if the access cannot be followed. A read gives what its value comes from.
  std::optional<uint8_t> Read(size_t at, sim::Register base, Word pointer, Tally& tally);
  bool Write(size_t at, Word pointer, uint8_t origin, Tally& tally);
  bool Reach(size_t at, sim::Register base, Word pointer, bool writes, Tally& tally);
  bool IsBuffer(size_t region) const;
  std::vector<size_t> RegionsStoredSince(int64_t steps_left) const;

  // Adds all trips to `tally`, given the first few, and leaves the state before the last test.
  bool PassOver(const Course& course, const std::vector<Tally>& first_trips, Tally& tally);
  std::optional<int64_t> CountTrips(const Course& course, bool by_test_alone, bool& is_by_data);
  void MoveTo(const Course& course, int64_t trip);
  State Save() const;
  void Restore(const State& state);

  const sim::Code& code_;
  const std::vector<Argument>& arguments_;
  sim::Accessor accessor_;
  std::vector<uint8_t> flops_;
  std::vector<Loop> loops_;
  std::vector<uint8_t> branch_numbers_;

  Effort effort_;
  bool follows_bytes_ = true;
  bool has_overrun_ = false;
  std::vector<int> failures_;  // To pass over each loop.
  std::map<std::vector<Word>, Summary> summaries_;
  std::set<std::pair<Word, Word>>* divisions_ = nullptr;

  sim::WorkItem item_;
  Word* values_ = nullptr;  // Any Register indexes these two.
  uint8_t* origins_ = nullptr;
  std::vector<uint8_t> all_origins_;
  std::vector<uint8_t> region_origins_;
  std::vector<int64_t> stored_at_;  // For each region, the steps that were left then.
  std::vector<Word> stores_;        // To buffers.
  uint64_t buffer_accesses_ = 0;
  bool is_probing_ = false;  // In a trip that is run out of turn.
};

}  // namespace clgauge::drive::count
