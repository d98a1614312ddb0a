// Reads a kernel source, and every file that it may include.
#pragma once

#include <string>
#include <vector>

namespace clgauge::drive {

struct SourceText {
  std::string path;
  // The result of ReadText, with any C++ raw-string delimiters blanked. It is not always UTF-8.
  std::string text;
  // Whether `text` equals the file, so a compiler may read the file itself.
  bool is_as_saved = true;
};

struct SourceFile : SourceText {
  bool has_includes = false;
  bool computes_includes = false;  // Whether some #include takes its file name from a macro.
  // The headers are found without preprocessing, so they include those that an #if leaves out.
  std::vector<SourceText> headers;
  // The folders to search for a header, after the folder of the file that includes it.
  std::vector<std::string> include_folders;
};

// Throws UsageError, naming the file and the cause. Includes are looked for beside the file that
// names them, beside the source, in the -I folders of `build_options`, and in the current folder.
SourceFile ReadSource(const std::string& path, const std::string& build_options);

// Replaces with spaces the R"( and )" around kernels that are kept as C++ raw strings. Line and
// column numbers do not change.
std::string WithoutRawStrings(std::string text);

}  // namespace clgauge::drive
