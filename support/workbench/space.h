// The configurations that --tune and --restrict allow.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "support/job/job.h"

namespace clgauge::drive {

inline constexpr uint64_t kMostConfigurations = 10'000'000;  // Before the restrictions.

class TuningSpace {
 public:
  // Configurations that differ only outside the `relevant` defines count as one: the first.
  TuningSpace(const Job& job, const Assignment& point, const std::set<std::string>& relevant);

  size_t size() const { return members_.size(); }
  Assignment Defines(size_t configuration) const;
  // For each define, its value's place among the sorted values, from 0 to 1.
  std::vector<double> Position(size_t configuration) const;

 private:
  std::vector<size_t> Digits(uint64_t number) const;

  std::vector<Choices> axes_;
  std::vector<std::vector<double>> places_;
  std::vector<uint32_t> members_;  // Each is a number with one digit for each axis.
};

}  // namespace clgauge::drive
