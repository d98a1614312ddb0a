#include "support/simulator/collectives.h"

#include <algorithm>
#include <bit>

#include "support/simulator/arithmetic.h"

namespace clgauge::drive::sim {

std::vector<WorkItem*> Share(const Code& code, std::span<WorkItem> items, Op op) {
  size_t next = SIZE_MAX;
  for (const WorkItem& item : items) {
    if (StopOf(code, item).op == op) next = std::min(next, item.next);
  }
  std::vector<WorkItem*> met;
  for (WorkItem& item : items) {
    if (item.next == next) met.push_back(&item);
  }
  if (met.empty()) return met;

  const Instruction& in = StopOf(code, *met[0]);
  const auto how = std::bit_cast<Collective>(in.immediate);
  const auto at = [&](WorkItem* item, Register r) -> Word& {
    return item->registers[code.constants.size() + r];
  };
  if (how.kind == Collective::kPick) {
    for (WorkItem* item : met) {
      const Word from = at(item, in.b);
      at(item, in.result) = at(from < items.size() ? &items[from] : item, in.a);
    }
    return met;
  }
  const Instruction combine{.op = how.combine, .type = in.type, .immediate = how.function};
  const Word cluster = at(met[0], in.b);
  const auto cluster_of = [&](const WorkItem* item) {
    return cluster == 0 ? 0 : (item - items.data()) / cluster;
  };
  for (size_t first = 0, end = 0; first < met.size(); first = end) {
    Word total = at(met[first], in.c);
    for (; end < met.size() && cluster_of(met[end]) == cluster_of(met[first]); ++end) {
      const Word before = total;
      total = Evaluate(combine, total, at(met[end], in.a), 0);
      at(met[end], in.result) = how.kind == Collective::kExclusiveScan ? before : total;
    }
    for (size_t i = first; i < end && how.kind == Collective::kReduce; ++i) {
      at(met[i], in.result) = total;
    }
  }
  return met;
}

}  // namespace clgauge::drive::sim
