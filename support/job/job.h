// What the flags ask of users' kernels, beyond a launch: references, sweeps and tuning.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "support/job/expression.h"
#include "support/job/settings.h"

namespace clgauge::drive {

// A --sweep or a --tune.
struct Choices {
  std::string name;
  std::vector<std::string> values;
};

// One value for each of several Choices, in their order.
using Assignment = std::vector<std::pair<std::string, std::string>>;

// --gsize or --lsize, by kernel. The rule for all kernels is under "".
using SizeRules = std::map<std::string, Expression>;

struct Job {
  std::vector<std::string> sources;
  DriveSettings settings = {.automatic = true};
  SizeRules global_sizes;
  SizeRules local_sizes;
  std::optional<Expression> flops;  // Of one launch, in place of the count.
  std::optional<Expression> bytes;

  std::string reference;
  std::string reference_source;  // If it was named. It need not be among `sources`.

  std::vector<Choices> sweeps;
  std::vector<Choices> tuned;
  std::vector<Expression> restrictions;
  std::optional<double> tune_seconds;
  std::string tune_file;
  bool roofline = false;
  bool only_lists = false;
  std::vector<std::string> other_inputs;  // Which no output may replace.

  // `sources`, and then the reference's if it is none of them.
  std::vector<std::string> AllSources() const;
  // Every combination of the swept values; one empty one if there are none.
  std::vector<Assignment> SweepPoints() const;
  // The numbers that expressions may name.
  Variables VariablesAt(const Assignment& point, const Assignment& defines) const;
  // The names in the kernel's --gsize and --lsize.
  std::set<std::string> NamesInSizes(const std::string& kernel) const;
  // Throws UsageError if one of those has no number.
  void CheckNamesInSizes(const std::string& kernel, const Assignment& point,
                         const Assignment& defines) const;
  // --arg and --sweep, with no sizes.
  LaunchSpec GivenArguments(const Assignment& point) const;
  // All that the flags say of the kernel's launch. Throws UsageError if a size is not whole.
  LaunchSpec GivenLaunch(const std::string& kernel, const Assignment& point,
                         const Assignment& defines) const;
  std::string BuildOptions(const Assignment& defines) const;
  // The value of --flops or --bytes. Throws UsageError unless it is positive.
  uint64_t AmountOfWork(const Expression& amount, const Assignment& point,
                        const Assignment& defines) const;
};

// "TILE=16,PER=4"
std::string FormatAssignment(const Assignment& assignment);
// The value as a number, if it is one.
std::optional<double> NumberIn(const std::string& value);

}  // namespace clgauge::drive
