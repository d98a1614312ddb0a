// The list of cases, to which each family adds its own.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "support/measure/fixture.h"

namespace clgauge {

struct Case {
  std::string name;
  std::function<std::unique_ptr<DeviceFixture>(Session&)> make_fixture;
  std::vector<Axis> axes;
  bool in_overview = false;
  std::vector<std::string> own_counters;  // CSV needs its columns before the first row.
  uint64_t largest_size = UINT64_MAX;     // That --size may give.

  Case& TunedOver(std::vector<Axis> tuned) {
    axes = std::move(tuned);
    return *this;
  }
  Case& Reporting(std::vector<std::string> counters) {
    own_counters = std::move(counters);
    return *this;
  }
  Case& SizeAtMost(uint64_t size) {
    largest_size = size;
    return *this;
  }
  Case& InOverview(bool included = true) {
    in_overview = included;
    return *this;
  }
};

class Catalogue {
 public:
  // Holds the cases of every Family in the program, in link order.
  explicit Catalogue(const Settings& settings);

  const Settings& settings() const { return settings_; }
  const std::vector<Case>& cases() const { return cases_; }

  // The case will construct Fixture(session, arguments...).
  template <typename Fixture, typename... Arguments>
  Case& Add(std::string name, Arguments... arguments) {
    cases_.push_back({std::move(name), [arguments...](Session& session) {
                        return std::make_unique<Fixture>(session, arguments...);
                      }});
    return cases_.back();
  }

 private:
  Settings settings_;
  std::vector<Case> cases_;
};

// A family's file defines one of these at namespace scope. Cases are registered late, after the
// flags are read, because flags decide some of them.
struct Family {
  explicit Family(void (*add_cases)(Catalogue&));
};

}  // namespace clgauge
