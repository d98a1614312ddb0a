#include "support/report/causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/report/text.h"
#include "support/system/text.h"

namespace clgauge {
namespace {

// Each skip for memory or time states its own amounts, so a group of them needs a general wording.
std::string GeneralCause(const Row& row) {
  if (row.IsFailed()) return row.reason;
  if (row.skip_kind == SkipKind::kMemory) return "too little memory";
  return row.skip_kind == SkipKind::kTime ? "would take too long (--budget)" : PlainCause(row);
}

}  // namespace

std::string PlainCause(const Row& skipped) {
  const std::string& reason = skipped.reason;
  const bool quotes_compiler =
      reason.starts_with("no ") || reason.find(" does not build: ") != std::string::npos;
  return Printable(quotes_compiler ? reason.substr(0, reason.find(": ")) : reason);
}

std::string Causes::Group::Cases() const {
  const std::string first = Printable(cases.front());
  return cases.size() == 1 ? first : fmt::format("{} and {} more", first, cases.size() - 1);
}

std::string Causes::Group::AsSkip() const {
  return Wrap(fmt::format("skipped: {} ({})", cause, Cases()), 0, kDetailIndent);
}

void Causes::Add(const Row& row) {
  const std::string key = GeneralCause(row);
  const std::string cause = row.IsFailed() ? row.reason : PlainCause(row);
  const auto known = std::find_if(entries_.begin(), entries_.end(),
                                  [&](const Entry& entry) { return entry.key == key; });
  if (known == entries_.end()) return entries_.push_back({key, {cause, {row.name}}});
  Group& group = known->group;
  if (group.cause != cause) group.cause = key;
  if (std::find(group.cases.begin(), group.cases.end(), row.name) == group.cases.end()) {
    group.cases.push_back(row.name);
  }
}

std::vector<Causes::Group> Causes::Take() {
  std::vector<Group> groups;
  for (Entry& entry : std::exchange(entries_, {})) groups.push_back(std::move(entry.group));
  return groups;
}

}  // namespace clgauge
