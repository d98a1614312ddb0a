// --tune-out: every configuration that was tried, in the auto-tuners' T4 results format.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/job/job.h"
#include "support/system/file.h"
#include "support/workbench/verdict.h"

namespace clgauge::drive {

class TuningFile {
 public:
  // All that the results depend on: a hash of each part, under its name for the user.
  using Basis = std::map<std::string, uint64_t>;

  // Only reads, and forgets what hung under a shorter time limit. Throws UsageError if there is a
  // file of another kind at `path`.
  TuningFile(std::string path, const Basis& basis, std::string device, double timeout_seconds);

  bool HasEarlier() const { return !earlier_.empty(); }
  // The latest from an earlier run. Its times are cut to the least.
  std::optional<Verdict> Earlier(const std::string& case_name, const Assignment& defines) const;
  // The file is whole afterwards. The first call moves aside one with another basis. Throws
  // std::system_error.
  void Add(const std::string& case_name, const Assignment& point, const Assignment& defines,
           const Verdict& verdict);

 private:
  void Open();

  std::string path_;
  std::map<std::string, std::string> basis_;
  std::string device_;
  double timeout_seconds_;
  std::vector<std::string> changed_;  // The parts of the basis in which the file differs.
  std::string earlier_text_;          // The earlier results, until they are written again.
  std::map<std::string, Verdict> earlier_;
  std::optional<OutputFile> file_;
  bool is_empty_ = true;
};

}  // namespace clgauge::drive
