#include "support/planner/count/walker.h"

#include <algorithm>
#include <bit>

#include "support/planner/count/flops.h"
#include "support/simulator/arithmetic.h"

namespace clgauge::drive::count {
namespace {

constexpr uint64_t kBufferAccessSteps = 8;
// Reads of older stores are found later, by the order of the kernel's instructions.
constexpr ptrdiff_t kRecentStores = 64;

int64_t BytesOf(const sim::Instruction& in) {
  return in.op == sim::Op::kCopy ? in.immediate : static_cast<int64_t>(SizeOf(in.type));
}

Word DivisorOf(const sim::Instruction& in, Word b) {
  if (IsReal(in.type)) return 0;
  if (in.op == sim::Op::kDivide || in.op == sim::Op::kRemainder) return b;
  if (in.op == sim::Op::kShiftRight) return Word{1} << b % 64;
  return in.op == sim::Op::kAnd && std::has_single_bit(b + 1) ? b + 1 : 0;
}

}  // namespace

using sim::Op;

Walker::Walker(const sim::Code& code, const LaunchSpec& launch,
               const std::vector<Argument>& arguments)
    : code_(code),
      arguments_(arguments),
      accessor_(sim::MakeAccessor(code, launch, arguments)),
      flops_(FlopsOfInstructions(code)),
      loops_(FindLoops(code)),
      item_{.registers = {code.constants.rbegin(), code.constants.rend()}},
      all_origins_(code.constants.size() + code.register_count) {
  item_.registers.resize(all_origins_.size());
  values_ = item_.registers.data() + code.constants.size();
  origins_ = all_origins_.data() + code.constants.size();
  uint8_t number = 0;
  for (const sim::Instruction& in : code.instructions) {
    if (in.op == Op::kJumpIfZero || in.op == Op::kJumpUnlessZero) number += 2;
    branch_numbers_.push_back(number);
  }
}

void Walker::Reset(int64_t steps, bool follows_bytes) {
  effort_ = {.steps_left = steps};
  follows_bytes_ = follows_bytes;
  failures_.assign(loops_.size(), 0);
  divisions_ = nullptr;
}

Tally Walker::Walk(const ItemId& id) {
  item_.global_id = id;
  region_origins_.assign(code_.regions.size(), 0);
  stored_at_.assign(code_.regions.size(), INT64_MAX);
  stores_.clear();
  is_probing_ = false;
  Tally tally;
  if (Run(0, code_.instructions.size() - 1, tally) != code_.instructions.size())
    throw Uncountable();
  return tally;
}

std::set<std::pair<Word, Word>> Walker::DivisionsOf(const ItemId& id) {
  std::set<std::pair<Word, Word>> divisions;
  divisions_ = &divisions;
  Walk(id);
  divisions_ = nullptr;
  return divisions;
}

size_t Walker::Run(size_t first, size_t last, Tally& tally) {
  size_t at = first;
  do {
    effort_.Spend(1);
    const sim::Instruction& in = code_.instructions[at];
    if (flops_[at] != 0) {
      tally.flops += 1;
      if (in.type == Scalar::kDouble) tally.double_flops += 1;
    }
    if (in.op <= Op::kAdvance) {
      Compute(in);
      ++at;
    } else if (in.op < Op::kJump) {
      at = Access(at, tally) ? at + 1 : kLost;
    } else if (in.op <= Op::kJumpUnlessZero) {
      at = Branch(at, tally);
    } else if (in.op == Op::kLoopEntry) {
      at = RunLoop(in.immediate, tally);
    } else {
      if (in.op == Op::kAcrossGroup || in.op == Op::kAcrossSubGroup) origins_[in.result] = kUnknown;
      at = in.op == Op::kStop ? code_.instructions.size() : at + 1;
    }
  } while (at > first && at <= last);
  return at;
}

void Walker::Compute(const sim::Instruction& in) {
  if (divisions_ != nullptr && DivisorOf(in, values_[in.b]) > 1) {
    divisions_->emplace(values_[in.a], DivisorOf(in, values_[in.b]));
  }
  origins_[in.result] = origins_[in.a] | origins_[in.b] | origins_[in.c];
  values_[in.result] = sim::Evaluate(in, values_[in.a], values_[in.b], values_[in.c]);
}

size_t Walker::Branch(size_t at, Tally& tally) {
  const sim::Instruction& in = code_.instructions[at];
  if (in.op == Op::kJump) return in.immediate;
  if ((origins_[in.a] & kUnknown) != 0) return kLost;
  const bool jumps = (values_[in.a] == 0) == (in.op == Op::kJumpIfZero);
  if (origins_[in.a] != 0) {
    tally.is_by_data = true;
  } else {
    tally.ways[branch_numbers_[at] + (jumps ? 1 : 0)] = true;
  }
  return jumps ? in.immediate : at + 1;
}

bool Walker::Access(size_t at, Tally& tally) {
  const sim::Instruction& in = code_.instructions[at];
  if (in.op == Op::kCheckIndex || in.op == Op::kCheckAlignment) return true;
  const Word pointer = values_[in.a] + (in.op == Op::kCopy ? 0 : in.immediate);
  if (in.op == Op::kStore) return Write(at, pointer, origins_[in.b], tally);
  if (in.op == Op::kCopy) {
    const std::optional<uint8_t> origin = Read(at, in.b, values_[in.b], tally);
    return origin && Write(at, pointer, *origin, tally);
  }
  std::optional<uint8_t> origin = origins_[in.a] | origins_[in.b];
  if (in.op == Op::kTexel) *origin |= origins_[in.b + 1] | origins_[in.b + 2];
  if (in.op == Op::kLoad) origin = Read(at, in.a, pointer, tally);
  if (!origin) return false;
  if (in.op != Op::kLoad || (*origin & kUnknown) == 0) accessor_(item_, in, values_);
  origins_[in.result] = *origin;
  return true;
}

std::optional<uint8_t> Walker::Read(size_t at, sim::Register base, Word pointer, Tally& tally) {
  if (!Reach(at, base, pointer, false, tally)) return std::nullopt;
  const size_t number = sim::RegionOf(pointer);
  const uint8_t origin = origins_[base] | region_origins_[number];
  if (IsBuffer(number)) return origin | kData | (code_.instructions[at].is_atomic ? kAtomic : 0);
  const sim::Region& region = code_.regions[number];
  const bool is_local = region.kind == sim::Region::kLocal ||
                        (region.kind == sim::Region::kParameter && !region.by_value);
  return is_local ? uint8_t{kUnknown} : origin;
}

// Only the work-item's own variables are really written, so that no sample sees another's stores.
bool Walker::Write(size_t at, Word pointer, uint8_t origin, Tally& tally) {
  const sim::Instruction& in = code_.instructions[at];
  if (!Reach(at, in.a, pointer, true, tally)) return false;
  const size_t number = sim::RegionOf(pointer);
  if (in.is_atomic) return true;
  const bool is_kept = code_.regions[number].kind == sim::Region::kPrivate && !is_probing_;
  region_origins_[number] |= is_kept ? origin | origins_[in.a] : uint8_t{kUnknown};
  stored_at_[number] = effort_.steps_left;
  if ((region_origins_[number] & kUnknown) == 0) accessor_(item_, in, values_);
  return true;
}

bool Walker::Reach(size_t at, sim::Register base, Word pointer, bool writes, Tally& tally) {
  const size_t region = sim::RegionOf(pointer);
  if (region == 0 || region >= code_.regions.size()) return false;
  if (!IsBuffer(region)) return true;
  ++buffer_accesses_;
  effort_.Spend(kBufferAccessSteps);
  if ((origins_[base] & (kUnknown | kAtomic)) != 0) return !follows_bytes_;
  const int64_t offset = sim::OffsetOf(pointer);
  const int64_t width = BytesOf(code_.instructions[at]);
  if (offset < 0 || std::cmp_greater(offset + width, arguments_[region - 1].size())) {
    has_overrun_ |= !is_probing_;
    return false;
  }
  if (!follows_bytes_) return true;
  if (writes) {
    stores_.push_back(pointer);
  } else if (region_origins_[region] != 0) {
    const auto recent = stores_.end() - std::min(std::ssize(stores_), kRecentStores);
    if (std::find(recent, stores_.end(), pointer) != stores_.end()) return true;
  }
  tally.is_by_data |= origins_[base] != 0;
  tally.footprint.push_back({.parameter = static_cast<uint32_t>(region - 1),
                             .site = static_cast<uint32_t>(at),
                             .writes = writes,
                             .start = offset,
                             .width = width});
  return true;
}

bool Walker::IsBuffer(size_t region) const {
  return region <= arguments_.size() && arguments_[region - 1].parameter().HasContents();
}

}  // namespace clgauge::drive::count
