// Follows a running work-item, and knows for each integer and pointer how fast it would move with
// each id and each scalar: forward differentiation, with the same eyes for any spelling of a sum.
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "support/planner/fit/knobs.h"
#include "support/simulator/code.h"

namespace clgauge::drive {

// What a value can depend on. Those before kGroupSizeCause have a rate.
constexpr size_t kGroupIdCause = 0;  // These two and kGroupSizeCause: plus the dimension.
constexpr size_t kLocalIdCause = 3;
constexpr size_t kKnobCause = 6;  // Plus the knob's number.
constexpr size_t kGroupSizeCause = kKnobCause + kMaxKnobs;
constexpr size_t kDataCause = kGroupSizeCause + 3;  // Memory, or arithmetic on reals.
constexpr size_t kSharedCause = kDataCause + 1;     // What other work-items of the group did.

constexpr uint64_t Only(size_t cause) { return uint64_t{1} << cause; }

struct Slope {
  uint64_t causes = 0;
  uint64_t buffers = 0;  // The parameters whose contents went into it, modulo 64.
  Word source = 0;       // The global address that it was loaded from, give or take a sum.
  std::array<double, kGroupSizeCause> rates;  // Valid only for its causes.

  bool Has(size_t cause) const { return (causes >> cause & 1) != 0; }
  double Rate(size_t cause) const { return Has(cause) ? rates[cause] : 0; }
  double PerGroup(size_t d) const { return Rate(kGroupIdCause + d); }
  double PerLocalId(size_t d) const { return Rate(kLocalIdCause + d); }
  double PerKnob(size_t k) const { return Rate(kKnobCause + k); }
  KnobSet Knobs() const { return static_cast<uint32_t>(causes) >> kKnobCause; }
  bool FollowsGroup() const { return PerGroup(0) != 0 || PerGroup(1) != 0 || PerGroup(2) != 0; }
  bool HasSameRates(const Slope& other) const;

  // Becomes a value that depends on these causes in no way that a rate could tell.
  void SetOpaque(uint64_t of, uint64_t from_buffers = 0, Word from = 0) {
    causes = of == 0 ? 0 : Only(kDataCause) | (of & Only(kSharedCause));
    buffers = from_buffers;
    source = from;
  }
  // Becomes a * times_a + b * times_b. Either may be this one.
  void SetSum(const Slope& a, double times_a, const Slope& b, double times_b);
};

// An integer as an index sees it: one that has wrapped is negative.
double SignedValue(Scalar type, Word word);

// Whether the instruction picks the lesser or the greater of two integers.
bool PicksAnOperand(const sim::Instruction& in);

class Slopes {
 public:
  Slopes(const LaunchProblem& problem, const std::vector<Knob>& knobs, const Sizes& local);

  const Slope& Of(sim::Register r) const { return r < 0 ? none_ : registers_[r]; }
  bool IsBuffer(size_t region) const { return places_[region] == Place::kBuffer; }
  bool IsLocal(size_t region) const { return places_[region] == Place::kLocal; }

  void StartItem() { variables_ = parameters_; }
  // Follows an instruction if it cannot bear on an index, as most cannot.
  bool FollowPlain(const sim::Instruction& in, const Word* r) {
    const uint64_t causes = Of(in.a).causes | Of(in.b).causes | Of(in.c).causes;
    if (in.op == sim::Op::kLoad || in.op == sim::Op::kStore) {
      const size_t region = sim::RegionOf(r[in.a]);
      if (!IsReal(in.type) || Of(in.a).causes != 0 || region >= places_.size() ||
          places_[region] != Place::kPrivate)
        return false;
      if (in.op == sim::Op::kLoad) registers_[in.result].SetOpaque(Only(kDataCause));
      return true;
    }
    const bool is_real_sum = IsReal(in.type) && in.op >= sim::Op::kAdd && in.op <= sim::Op::kDivide;
    if (in.op > sim::Op::kAdvance || (causes != 0 && !is_real_sum)) return false;
    registers_[in.result].SetOpaque(causes);
    return true;
  }
  // Before the instruction runs.
  void Follow(const sim::Instruction& in, const Word* r);

 private:
  enum class Place { kPrivate, kTable, kBuffer, kLocal };

  bool IsOwn(size_t region) const {
    return region < places_.size() && places_[region] <= Place::kTable;
  }

  void Compute(const sim::Instruction& in, const Word* r);
  void Load(const sim::Instruction& in, Word address);
  void Remember(Word address, const Slope& slope);
  void Ask(sim::Query query, Word d, Slope& answer) const;

  Sizes local_;
  Slope none_{};
  std::vector<Place> places_;
  std::vector<Slope> registers_;
  std::unordered_map<Word, Slope> parameters_;  // By address.
  std::unordered_map<Word, Slope> variables_;
};

}  // namespace clgauge::drive
