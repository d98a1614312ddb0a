#include "support/simulator/messages.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/job/json_messages.h"

namespace clgauge::drive {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Field, name, offset, scalar)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElementType, size, fields, is_struct)

namespace sim {

// Long vectors are sent as raw bytes, for speed.
template <typename T>
std::string Packed(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

template <typename T>
std::vector<T> Unpacked(const nlohmann::json& json) {
  const auto& bytes = json.get_ref<const std::string&>();
  std::vector<T> items(bytes.size() / sizeof(T));
  std::copy_n(bytes.data(), items.size() * sizeof(T), reinterpret_cast<char*>(items.data()));
  return items;
}

void to_json(nlohmann::json& json, const Region& r) {
  json = {r.kind, r.name, r.size, r.by_value, r.element, r.lengths, Packed(r.contents)};
}
void from_json(const nlohmann::json& json, Region& region) {
  region = {json[0], json[1], json[2], json[3], json[4], json[5], Unpacked<uint8_t>(json[6])};
}

void to_json(nlohmann::json& json, const Code& c) {
  json = {Packed(c.instructions), c.constants,      c.regions,
          c.parameter_count,      c.register_count, c.loop_count};
}
void from_json(const nlohmann::json& json, Code& code) {
  code = {Unpacked<Instruction>(json[0]), json[1], json[2], json[3], json[4], json[5]};
}

}  // namespace sim

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dialect, extensions, macros)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompileJob, source, build_options, dialect,
                                   with_vendor_functions, only_flattens)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Compilation, status, log, flattened, included, bitcode)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlannerRequest, job, bitcode, kernel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlannerReply, compilation, code, obstacle)

// Unusual bytes become octal escapes: clang prints the original bytes, and every driver parses
// them.
std::string LineDirective(const std::string& file) {
  std::string directive = "#line 1 \"";
  for (const unsigned char c : file) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    directive += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return directive + "\"\n";
}

}  // namespace clgauge::drive

namespace clgauge {

CLGAUGE_DEFINE_MESSAGE(drive::PlannerRequest);
CLGAUGE_DEFINE_MESSAGE(drive::PlannerReply);

}  // namespace clgauge
