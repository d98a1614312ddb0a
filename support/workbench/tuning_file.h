// The --tune-out file, which records every configuration that was tried so that a later run can
// resume. It is in T4, the JSON results format that auto-tuners share.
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
  // Everything that the results depend on, as a hash for each part. The key is the part's name in
  // messages, such as "tolerance". A run resumes only from a file with the same basis.
  using Basis = std::map<std::string, uint64_t>;

  // Reads any earlier results, and writes nothing. Configurations that hung under a shorter timeout
  // are dropped, so that they are tried again. Throws UsageError if `path` holds something other
  // than a tuning file.
  TuningFile(std::string path, const Basis& basis, std::string device, double timeout_seconds);

  bool HasEarlier() const { return !earlier_.empty(); }
  // The configuration's latest result from an earlier run. Of its times, only the least is kept.
  std::optional<Verdict> Earlier(const std::string& case_name, const Assignment& defines) const;
  // Appends a result, and leaves the file as valid JSON. If the existing file has a different
  // basis, the first call saves it under a numbered name. Throws std::system_error.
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
