// The variants of a kernel, and the search for the fastest. An Axis is one tunable parameter, such
// as an unroll factor, and a Variant has a value for each axis.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace clgauge {

struct Axis {
  std::string name;
  // The values to try, the likeliest winner first. --variant may pin a value from either list.
  std::vector<std::string> on_gpu;
  std::vector<std::string> on_cpu = on_gpu;
  // Cases with the same `shared_by` reuse the first one's choice. If empty, each case chooses.
  std::string shared_by;
  // If not 0, --variant may also pin any whole number from 1 to this.
  uint64_t most = 0;

  bool Accepts(const std::string& value) const;
  std::string AcceptedValues() const;
};

// One value for each axis.
class Variant {
 public:
  void Set(const std::string& axis, const std::string& value);
  const std::string& operator[](const std::string& axis) const;
  uint32_t Number(const std::string& axis) const;
  // "chains=8,shape=factor", as --variant takes it.
  std::string Label() const;
  const std::map<std::string, std::string>& values() const { return values_; }

 private:
  std::map<std::string, std::string> values_;
};

// Maps an axis's name to the values that are worth trying for one case on one device, the likeliest
// winner first. They replace the axis's own lists.
using Shortlist = std::map<std::string, std::vector<std::string>>;

struct Tuning {
  std::string case_name;
  std::vector<Axis> axes;
  bool on_cpu = false;
  std::map<std::string, std::string> pinned;
  Shortlist shortlist;
};

// Varies one axis at a time, keeping the value with the least `cost`. If `cost` throws a Skip, that
// variant is passed over; but a Skip for memory or for a busy device propagates. Choices are saved
// in `choices`, and reused from there.
Variant Tune(const Tuning& tuning, std::map<std::string, std::string>& choices,
             const std::function<double(const Variant&)>& cost);

}  // namespace clgauge
