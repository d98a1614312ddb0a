#include "support/measure/catalogue.h"

namespace clgauge {
namespace {

std::vector<void (*)(Catalogue&)>& Families() {
  static std::vector<void (*)(Catalogue&)> families;
  return families;
}

}  // namespace

Family::Family(void (*add_cases)(Catalogue&)) { Families().push_back(add_cases); }

Catalogue::Catalogue(const Settings& settings) : settings_(settings) {
  for (const auto add_cases : Families()) add_cases(*this);
}

}  // namespace clgauge
