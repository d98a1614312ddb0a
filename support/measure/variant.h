// The shapes that a kernel can take, and the search for the fastest.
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
  // The values that are tried, the likeliest first. --variant may pin any of either list.
  std::vector<std::string> on_gpu;
  std::vector<std::string> on_cpu = on_gpu;
  // Cases that give the same text reuse the first one's choice. Empty: each case chooses.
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

// By an axis's name, those of its values that are worth trying for one case on one device, the
// likeliest first. They replace the axis's own lists.
using Shortlist = std::map<std::string, std::vector<std::string>>;

struct Tuning {
  std::string case_name;
  std::vector<Axis> axes;
  bool on_cpu = false;
  std::map<std::string, std::string> pinned;
  Shortlist shortlist;
};

// Varies one axis at a time, keeping the value with the least `cost`. A variant whose `cost` throws
// a Skip is passed over, unless it lacked memory or the device was busy.
// Choices are saved in `choices`, and reused from there.
Variant Tune(const Tuning& tuning, std::map<std::string, std::string>& choices,
             const std::function<double(const Variant&)>& cost);

}  // namespace clgauge
