#include "support/workbench/worker/translation.h"

#include <fmt/format.h>

#include <filesystem>
#include <sstream>
#include <utility>

#include "support/job/argument.h"
#include "support/job/outcome.h"

namespace clgauge::drive {
namespace {

// Without the names of the files, so that it does not matter where they lie.
uint64_t DigestOfFlattened(const std::string& text) {
  uint64_t digest = 0;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("#line ")) digest = Digest(line + "\n", digest);
  }
  return digest;
}

// Second best: drivers do not decode files, and some split an option at a space.
Translation LeavingIncludes(const SourceFile& source, const std::string& build_options) {
  Translation translation{source.text, build_options, Digest(source.text)};
  if (!source.has_includes) return translation;
  for (const SourceText& header : source.headers)
    translation.digest = Digest(header.text, translation.digest);
  const std::string& beside = source.include_folders.front();
  const char* quote = beside.find(' ') != std::string::npos ? "\"" : "";
  // Some drivers cache a build by its text and options alone.
  translation.build_options = fmt::format("-I {0}{1}{0} {2} -DCLGAUGE_INCLUDES=0x{3:x}", quote,
                                          beside, build_options, translation.digest);
  return translation;
}

Compilation CompileAsDriver(const SourceFile& source, const std::string& build_options,
                            PlannerClient& planner, DialectProbe& probe) {
  // Asking takes a build, which most sources can do without.
  const std::set<std::string> names = MacrosToAsk(source, build_options);
  CompileJob job{source, build_options,
                 names.empty() ? probe.Stated() : probe.Asked(names, build_options)};
  Compilation compilation = planner.Compile(job);
  if (compilation.status != Compilation::kRejected) return compilation;
  // It may need a later OpenCL C that the driver speaks unasked, or a vendor's functions.
  job.dialect = probe.Asked(names, build_options);
  job.with_vendor_functions = true;
  return planner.Compile(job);
}

}  // namespace

Translation Translate(const SourceFile& source, const std::string& build_options,
                      PlannerClient& planner, DialectProbe& probe) {
  Compilation compilation;
  if (planner.Absence().empty())
    compilation = CompileAsDriver(source, build_options, planner, probe);
  if (compilation.status == Compilation::kBeyondLimits) {
    throw KernelFailure(KernelOutcome::kCompilationFailure, compilation.log);
  }
  Translation translation = LeavingIncludes(source, build_options);
  if (source.has_includes && !compilation.flattened.empty()) {
    translation = {compilation.flattened, build_options, DigestOfFlattened(compilation.flattened)};
  }
  translation.text.insert(0, LineDirective(source.path));
  translation.bitcode = std::move(compilation.bitcode);
  translation.errors = std::move(compilation.log);
  return translation;
}

}  // namespace clgauge::drive
