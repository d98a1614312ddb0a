// What goes into `clang -frewrite-includes`, and the making of a driver's source from what comes
// out.
#pragma once

#include <list>
#include <string>
#include <string_view>

#include "support/job/source_file.h"
#include "support/system/bounded_process.h"

namespace clgauge::drive {

// Shows clang the decoded text of each file that it could not read as saved, under the file's name.
class DecodedFiles {
 public:
  explicit DecodedFiles(const SourceFile& source);

  // For -ivfsoverlay.
  std::string overlay_path() const { return files_.back().path(); }

 private:
  std::list<MemoryFile> files_;
};

// As the last forced include, this marks the end of what only clang was given.
inline constexpr std::string_view kSourceFollows = "/* clgauge: the source follows */\n";

// clang replaces each #if by its own verdict. This puts the conditions back, for the driver to
// judge by its macros, and leaves out the includes that are now in place.
std::string RestoreConditions(std::string_view rewritten);

}  // namespace clgauge::drive
