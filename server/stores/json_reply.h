// Protobuf's JSON, as both stores send it: a field with its default value may be absent, and a
// 64-bit integer is a string.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/base/text.h"

namespace profscope {

using Json = nlohmann::json;

inline Error not_a_stores_reply(std::string_view body) {
  return fail("the reply is not a store's; is the address right? It begins {}", quote(body));
}

inline Result<Json> parse_json_reply(const Result<std::string>& body) {
  TRY(body);
  Json reply = Json::parse(*body, nullptr, false);
  if (!reply.is_object()) return not_a_stores_reply(*body);
  return reply;
}

// Null, which has no items, if it is absent.
inline const Json& json_field(const Json& message, const char* name) {
  static const Json absent;
  const auto found = message.find(name);
  return found == message.end() ? absent : *found;
}

inline double json_number(const Json& message, const char* name) {
  const Json& field = json_field(message, name);
  if (field.is_string()) return parse_double(field.get<std::string>()).value_or(0);
  return field.is_null() ? 0 : field.get<double>();
}

inline std::vector<std::string> json_strings(const Json& message, const char* name) {
  const Json& field = json_field(message, name);
  return field.is_null() ? std::vector<std::string>() : field.get<std::vector<std::string>>();
}

// The value of one of the `labels` of a series, or "".
inline std::string json_label(const Json& series, std::string_view name) {
  for (const Json& label : json_field(series, "labels")) {
    if (label.value("name", "") == name) return label.value("value", "");
  }
  return "";
}

}  // namespace profscope
