#include "support/workbench/worker/dialect.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "support/job/build_options.h"
#include "support/job/source_words.h"
#include "support/system/text.h"

namespace clgauge::drive {
namespace {

constexpr size_t kMaxNames = 1000;
constexpr size_t kMaxAnswerBytes = 60'000;

bool StartsWithAny(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](auto prefix) { return name.starts_with(prefix); });
}

// Whether drivers predefine such a macro, so that it is worth asking about even outside an #if.
bool IsOfDrivers(std::string_view name) {
  return StartsWithAny(
      name, {"__OPENCL_C_", "__opencl_c_", "__clang", "__NV_", "__AMDGCN", "CL_DEVICE_"});
}

bool IsReserved(std::string_view name) {
  return StartsWithAny(name, {"_", "cl_", "cles_", "CL_", "FP_", "POCL_", "LLVM_", "CLANG_"});
}

// Drivers differ in how they parse quotes and backslashes in build options.
bool HasQuotes(const std::string& build_options) {
  return build_options.find_first_of("\"'\\") != std::string::npos;
}

std::string ProbeSource(const std::set<std::string>& names) {
  std::string source =
      "#define CLGAUGE_QUOTED(x) #x\n#define CLGAUGE_VALUE(x) CLGAUGE_QUOTED((x))\n"
      "__constant char clgauge_macros[] =\n";
  for (const std::string& name : names) {
    source += fmt::format("#ifdef {0}\nCLGAUGE_VALUE({0})\n#endif\n\"\\n\"\n", name);
  }
  return source + fmt::format(
                      ";\n__kernel void clgauge_ask(__global char* clgauge_out) {{\n"
                      "  for (int clgauge_i = 0; clgauge_i < sizeof clgauge_macros && clgauge_i < "
                      "{}; ++clgauge_i)\n"
                      "    clgauge_out[clgauge_i] = clgauge_macros[clgauge_i];\n}}\n",
                      kMaxAnswerBytes);
}

}  // namespace

std::set<std::string> MacrosToAsk(const SourceFile& source, const std::string& build_options) {
  std::set<std::string_view> tested;
  std::set<std::string_view> defined;
  std::set<std::string> names;
  const auto read = [&](const std::string& text) {
    for (const Directive& directive : DirectivesIn(text)) {
      const std::vector<std::string_view> words =
          WordsIn(directive.rest.substr(0, directive.rest.find("//")));
      if (directive.name == "define" && !words.empty()) defined.insert(words[0]);
      if (StartsWithAny(directive.name, {"if", "elif"})) tested.insert(words.begin(), words.end());
    }
    for (const std::string_view word : WordsIn(text)) {
      if (IsOfDrivers(word)) names.emplace(word);
    }
  };
  read(source.text);
  for (const SourceText& header : source.headers) read(header.text);
  for (const std::string_view name : tested) {
    if (IsDigit(name[0]) || name == "defined" ||
        StartsWithAny(name, {"__has_", "__is_", "__LINE__", "__COUNTER__", "__INCLUDE_"}))
      continue;
    // Includes are pasted in before the driver sees the source, and any tested macro may decide
    // which files are included. So for a source with includes, ask about all that it does not
    // define.
    if (name.starts_with("cl_") ||
        (!defined.contains(name) && (source.has_includes || IsReserved(name))))
      names.emplace(name);
  }
  for (const std::string& macro : OptionValues(build_options, "-D")) {
    const std::string name = macro.substr(0, macro.find('='));
    names.erase(name.substr(0, name.find('(')));
    if (HasQuotes(build_options) && WordsIn(name) == std::vector<std::string_view>{name})
      names.insert(name);
  }
  while (names.size() > kMaxNames) names.erase(names.begin());
  return names;
}

Dialect DialectProbe::Stated() const {
  const Device& device = context_.device();
  Dialect dialect{SplitList(device.extensions, ' ')};
  if (device.version_number >= 300) {
    std::array<cl_name_version, 256> features{};
    clGetDeviceInfo(device.handle(), CL_DEVICE_OPENCL_C_FEATURES, sizeof features, features.data(),
                    nullptr);
    for (const cl_name_version& feature : features) {
      if (feature.name[0] != 0)
        dialect.extensions.push_back(Printable({feature.name, sizeof feature.name}));
    }
  }
  dialect.macros["__OPENCL_VERSION__"] = std::to_string(device.version_number);
  const bool has_images = device.Query<cl_bool>(CL_DEVICE_IMAGE_SUPPORT).value_or(0) != 0;
  dialect.macros["__IMAGE_SUPPORT__"] = has_images ? std::optional("1") : std::nullopt;
  return dialect;
}

Dialect DialectProbe::Asked(std::set<std::string> names, const std::string& build_options) {
  names.insert("__OPENCL_C_VERSION__");
  // Pass only the -cl- options, so that one cached answer serves every set of -D options.
  std::string options;
  for (const std::string& word : OptionWords(build_options)) {
    if (word.starts_with("-cl-")) options += word + " ";
  }
  if (HasQuotes(build_options)) options = build_options;
  const std::string source = ProbeSource(names);
  const auto [entry, added] = answers_.try_emplace(options + source);
  if (added) entry->second = RunProbe(source, options);

  Dialect dialect = Stated();
  std::istringstream lines(entry->second);
  std::string line;
  for (auto name = names.begin(); name != names.end() && std::getline(lines, line) && !lines.eof();
       ++name) {
    const std::optional<std::string> value =
        line.size() < 2 ? std::nullopt : std::optional(line.substr(1, line.size() - 2));
    // A name that expands to itself, or to _cl_NAME, is a function or a function-like macro.
    if (value != *name && value != "_cl_" + *name) dialect.macros[*name] = value;
  }
  return dialect;
}

std::string DialectProbe::RunProbe(const std::string& source, const std::string& options) const {
  const MutedStandardError muted = context_.programs().MuteCompiler();
  try {
    const cl::Program program(context_.handle(), source);
    program.build({context_.device().handle}, options.c_str());
    std::string answer(kMaxAnswerBytes + 1, '\0');
    const cl::Buffer buffer(context_.handle(), CL_MEM_COPY_HOST_PTR, kMaxAnswerBytes,
                            answer.data());
    cl::Kernel kernel(program, "clgauge_ask");
    kernel.setArg(0, buffer);
    context_.queue().enqueueNDRangeKernel(kernel, cl::NullRange, 1);
    context_.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, kMaxAnswerBytes, answer.data());
    return answer.substr(0, answer.find('\0'));
  } catch (const cl::Error&) {
    return "";  // The source's own build will say what is wrong with the options.
  }
}

uint64_t SubGroupSize(const cl::Kernel& kernel, const Device& device) {
  auto* ask = &clGetKernelSubGroupInfo;
  if (device.version_number < 210) {
    ask = reinterpret_cast<decltype(ask)>(clGetExtensionFunctionAddressForPlatform(
        cl::Platform(device.handle.getInfo<CL_DEVICE_PLATFORM>())(), "clGetKernelSubGroupInfoKHR"));
  }
  const auto size_for = [&](std::array<size_t, 3> group) {
    size_t size = 0;
    if (ask == nullptr) return size;
    ask(kernel(), device.handle(), CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof group,
        group.data(), sizeof size, &size, nullptr);
    return size;
  };
  auto group = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device.handle);
  if (group[0] != 0) return size_for(group);
  const size_t most = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device.handle);
  return size_for({2, 2, 1}) == 2 ? 0 : size_for({most, 1, 1});
}

}  // namespace clgauge::drive
