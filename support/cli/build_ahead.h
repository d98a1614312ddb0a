// With an empty driver cache, compiling takes much of a run's time, one program after another.
// BuildAhead fills the cache first, by compiling the remaining cases' programs in a process pool.
//
// A builder process runs a case's body and prepares its variants, but takes no sample. The case
// process waits until the builders are done, and then finds those programs in the cache.
#pragma once

#include <string>
#include <vector>

#include "support/cli/case_choice.h"
#include "support/measure/session.h"

namespace clgauge {

// As the first argument, makes the program a builder process. The user's arguments follow it.
inline constexpr const char* kBuilderFlag = "--builder-process";

class BuildAhead {
 public:
  BuildAhead(const Options& options, const std::vector<ChosenCase>& cases);

  // Starts the builders, at most once, when the cache turns out to be cold and enough cases are
  // left. Returns when they have exited. A builder that fails costs only time.
  void BeforeCase(Session& session, const std::string& run_name);

 private:
  size_t BuilderCount(const Device& device) const;

  const Options& options_;
  std::vector<std::string> to_come_;
  bool has_begun_ = false;
  size_t cold_cases_ = 0;
};

// `arguments` are the program's, without that flag.
[[noreturn]] void ServeAsBuilder(const std::vector<std::string>& arguments, Program program);

}  // namespace clgauge
