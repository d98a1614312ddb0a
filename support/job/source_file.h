// Reads a kernel source, and every file that it may include.
#pragma once

#include <string>
#include <vector>

namespace clgauge::drive {

struct SourceText {
  std::string path;
  std::string text;         // As ReadText gives it, and out of its raw string. Not always UTF-8.
  bool is_as_saved = true;  // So that a compiler may read the file itself.
};

struct SourceFile : SourceText {
  bool has_includes = false;
  bool computes_includes = false;  // A macro names one.
  // Found without preprocessing, so with those that an #if leaves out.
  std::vector<SourceText> headers;
  // Where to look, after the folder of the file that names a header.
  std::vector<std::string> include_folders;
};

// Throws UsageError, naming the file and the cause. Includes are looked for beside the file that
// names them, beside the source, in the -I folders of `build_options`, and in the current folder.
SourceFile ReadSource(const std::string& path, const std::string& build_options);

// Blanks the R"( and )" in which a host program keeps its kernels. Lines and columns stay.
std::string WithoutRawStrings(std::string text);

}  // namespace clgauge::drive
