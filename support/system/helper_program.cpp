#include "support/system/helper_program.h"

#include <unistd.h>

#include <filesystem>

#include "support/system/file.h"
#include "support/system/process.h"

namespace clgauge {

std::string FirstProgram(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (IsRegularFile(path) && access(path.c_str(), X_OK) == 0) return path;
  }
  return "";
}

std::string FindHelperProgram(const std::string& name) {
  const std::filesystem::path folder = std::filesystem::path(OwnExecutable()).parent_path();
  return FirstProgram({folder / name, folder / "../libexec/clgauge" / name});
}

void ReplaceProcess(const std::string& program, const std::vector<std::string>& arguments) {
  execv(program.c_str(), PointersTo(arguments).data());
}

}  // namespace clgauge
