// The format of every message between clgauge's processes. It is CBOR and not JSON text, because
// paths, build logs and drivers' strings need not be UTF-8, and a counter need not be finite.
//
// This header is slow to compile, so only the source file that lists a message's fields includes
// it:
//
//   NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, status, text)
//   CLGAUGE_DEFINE_MESSAGE(Reply);
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <variant>

#include "support/system/child_process.h"

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) {
    out = value ? json(*value) : json();
  }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

// As [index of the alternative, value].
template <typename... Types>
struct nlohmann::adl_serializer<std::variant<Types...>> {
  static void to_json(json& out, const std::variant<Types...>& value) {
    std::visit([&](const auto& held) { out = json::array({value.index(), held}); }, value);
  }
  static void from_json(const json& in, std::variant<Types...>& value) {
    size_t index = 0;
    ((in.at(0) == index++ ? void(value = in.at(1).get<Types>()) : void()), ...);
  }
};

namespace clgauge {

template <typename Message>
std::string Encode(const Message& message) {
  std::string bytes;
  nlohmann::json::to_cbor(nlohmann::json(message), bytes);
  return bytes;
}

template <typename Message>
Message Decode(const std::string& bytes) {
  return nlohmann::json::from_cbor(bytes).get<Message>();
}

}  // namespace clgauge

// Lets other source files send and receive a type. Use it directly in namespace clgauge.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define CLGAUGE_DEFINE_MESSAGE(Type)              \
  template std::string Encode<Type>(const Type&); \
  template auto Decode<Type>(const std::string&)->Type
// NOLINTEND(bugprone-macro-parentheses)
