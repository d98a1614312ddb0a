#include "support/system/helper_program.h"

#include <unistd.h>

#include <filesystem>

#include "support/system/bounded_process.h"
#include "support/system/process.h"

namespace clgauge {

std::string FindHelperProgram(const std::string& name) {
  const std::filesystem::path folder = std::filesystem::path(OwnExecutable()).parent_path();
  return FirstProgram({folder / name, folder / "../libexec/clgauge" / name});
}

void ReplaceProcess(const std::string& program, const std::vector<std::string>& arguments) {
  execv(program.c_str(), PointersTo(arguments).data());
}

}  // namespace clgauge
