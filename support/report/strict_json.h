// For this layer's source files only: the library's header is slow to compile.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace clgauge {

using Json = nlohmann::ordered_json;

inline constexpr int kOneLine = -1;

// With U+FFFD for bytes that are not UTF-8: drivers' strings and paths may hold any.
inline std::string StrictJson(const Json& value, int indent = 2) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace clgauge
