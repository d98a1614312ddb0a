// What the messages between the program, its worker and the planner have in common.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "support/job/source_file.h"

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) {
    out = value ? json(*value) : json();
  }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

namespace clgauge::drive {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceText, path, text, is_as_saved)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceFile, path, text, is_as_saved, has_includes,
                                   computes_includes, headers, include_folders)

// CBOR, because paths and build logs need not be valid UTF-8.
inline std::string ToCbor(const nlohmann::json& json) {
  std::string message;
  nlohmann::json::to_cbor(json, message);
  return message;
}

}  // namespace clgauge::drive
