// Groups the skipped or failed cases by cause, so that each cause is printed only once.
#pragma once

#include <string>
#include <vector>

#include "support/report/rows.h"

namespace clgauge {

// Why a case was skipped, without the compiler's message. For example, "no fp16".
std::string PlainCause(const Row& skipped);

class Causes {
 public:
  struct Group {
    std::string cause;
    std::vector<std::string> cases;

    // "peak/half and 3 more"
    std::string Cases() const;
    // "skipped: no fp16 (peak/half and 3 more)"
    std::string AsSkip() const;
  };

  // Skips are grouped by their plain cause, except that all skips for memory form one group, and so
  // do all for time. Failures are grouped by their whole message.
  void Add(const Row& row);
  // Returns the groups, in the order of their first cases, and forgets them.
  std::vector<Group> Take();

 private:
  struct Entry {
    std::string key;
    Group group;
  };

  std::vector<Entry> entries_;
};

}  // namespace clgauge
