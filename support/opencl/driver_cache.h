// The drivers' caches of built programs.
#pragma once

#include <filesystem>
#include <string>

namespace clgauge {

// PoCL offers no device unless it can write its cache, which fails in a read-only home folder. In
// that case, this gives PoCL a cache among the temporary files. Call it before the first OpenCL
// call.
void ProvidePoclCache();

// Makes a build miss the driver's cache, so that a cold compile can be timed.
//
// word() is random text to put into the kernels' names. A comment or an unused macro would not
// work, since drivers hash the preprocessed source or the generated code.
//
// NVIDIA's, Intel's and Mesa's caches evict entries at a size limit. PoCL's has no limit, so the
// destructor removes the entries that contain the word.
class BuildSalt {
 public:
  BuildSalt();
  BuildSalt(const BuildSalt&) = delete;
  BuildSalt& operator=(const BuildSalt&) = delete;
  ~BuildSalt();

  const std::string& word() const { return word_; }

 private:
  std::string word_;
  std::filesystem::path note_;
};

}  // namespace clgauge
