#include "test/faulty_driver/layer.h"

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <random>

namespace clgauge::faulty {
namespace {

Table real_table;
Table faulty_table;
std::atomic<bool> noticed = false;
std::mutex occasions_mutex;
std::map<const void*, uint64_t> occasions;

bool IsListed(const std::string& name, const std::string& list) {
  return ("," + list + ",").find("," + name + ",") != std::string::npos;
}

}  // namespace

const Table& Real() { return real_table; }

std::string Setting(const std::string& name) {
  const char* text = std::getenv(("FAULTY_" + name).c_str());
  return text != nullptr ? text : "";
}

double Number(const std::string& name, double otherwise) {
  const std::string text = Setting(name);
  return text.empty() ? otherwise : std::stod(text);
}

double Parameter(const std::string& setting) {
  return std::stod(setting.substr(setting.find(':') + 1));
}

void Log(const std::string& line) {
  static FILE* const file = std::fopen(Setting("LOG").c_str(), "ae");
  if (file == nullptr) return;
  std::fprintf(file, "%s\n", line.c_str());
  std::fflush(file);
}

void Notice(const std::string& text) {
  if (text.find(Setting("FROM")) != std::string::npos) noticed = true;
}

bool Armed() { return noticed || Setting("FROM").empty(); }

bool Strikes(const void* subject) {
  if (!Armed()) return false;
  const std::string rule = Setting("WHEN");
  if (rule.empty()) return true;
  const std::lock_guard lock(occasions_mutex);
  static std::mt19937 random;
  const uint64_t occasion = ++occasions[Setting("COUNT") == "together" ? nullptr : subject];
  const auto n = static_cast<uint64_t>(Parameter(rule));
  if (rule.starts_with("every")) return occasion % n == 0;
  if (rule.starts_with("once")) return occasion == n;
  return rule.starts_with("after") ? occasion > n : random() % 100 < n;
}

void Forget(const void* subject) {
  const std::lock_guard lock(occasions_mutex);
  if (subject != nullptr) occasions.erase(subject);
}

std::string NameOf(cl_kernel kernel) {
  std::array<char, 256> name{};
  Real().clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  return name.data();
}

bool IsTarget(cl_kernel kernel) {
  const std::string name = NameOf(kernel);
  const std::string only = Setting("KERNELS");
  return (only.empty() || IsListed(name, only)) && !IsListed(name, Setting("SPARE"));
}

cl_int Answer(const std::string& bytes, size_t size, void* value, size_t* size_out) {
  if (value != nullptr && size < bytes.size()) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, bytes.data(), bytes.size());
  if (size_out != nullptr) *size_out = bytes.size();
  return CL_SUCCESS;
}

extern "C" cl_int clGetLayerInfo(cl_layer_info name, size_t size, void* value, size_t* size_out) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return Answer(BytesOf<cl_layer_api_version>(CL_LAYER_API_VERSION_100), size, value, size_out);
}

extern "C" cl_int clInitLayer(cl_uint entries, const Table* target, cl_uint* entries_out,
                              const Table** table_out) {
  constexpr cl_uint kEntries = sizeof(Table) / sizeof(void*);
  std::memcpy(&real_table, target, std::min(entries, kEntries) * sizeof(void*));
  faulty_table = real_table;
  for (const auto install :
       {InstallCompiler, InstallClocks, InstallLaunches, InstallCells, InstallGuards, InstallMemory,
        InstallPrograms, InstallDevices, InstallCalls}) {
    install(faulty_table);
  }
  Log("loaded");
  *entries_out = kEntries;
  *table_out = &faulty_table;
  return CL_SUCCESS;
}

}  // namespace clgauge::faulty
