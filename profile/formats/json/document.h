// What the JSON formats share. Inside them a bad document throws; attempt() makes that an Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "profile/formats/json/number.h"
#include "profile/formats/read.h"

namespace profscope::json {

using Value = nlohmann::json;

struct BadDocument : std::runtime_error {
  explicit BadDocument(const Error& error) : std::runtime_error(error.message) {}
};

// Whether `head` begins an object that has this key within `max_depth` levels; its own are 1.
bool mentions_key(std::string_view head, std::string_view key, int64_t max_depth = INT64_MAX);

// Holds the whole document, so it is for formats whose files are small. Others use stream().
Result<Profile> read_json(Input& input, const Limits& limits,
                          const std::function<Profile(const Value& document)>& convert);

// Each throws the error, if there is one.
void check(const Status& status);
template <class T>
T checked(Result<T> result) {
  if (!result) throw BadDocument(result.error());
  return *std::move(result);
}

// What `read()` returns, or the error that it throws.
template <class Read>
auto attempt(Read read) -> Result<decltype(read())> {
  try {
    return read();
  } catch (const BadDocument& bad) {
    return Error{bad.what()};
  }
}

// Null if `object` lacks the member, or has null for it.
const Value* find(const Value& object, std::string_view key);
const Value& member(const Value& object, std::string_view key);
const Value& list(const Value& object, std::string_view key);
std::string_view text(const Value& object, std::string_view key);  // "" if absent

// A number may be in quotes.
std::optional<Number> as_number(const Value& value);
Number number(const Value& value);
Number number(const Value& object, std::string_view key, Number fallback);

// Calls `visit(item, index)` for each item of the list, and puts "key[index]" before an error.
template <class Visit>
void for_each(const Value& object, std::string_view key, Visit visit) {
  size_t index = 0;
  for (const Value& item : list(object, key)) {
    try {
      visit(item, index);
    } catch (const BadDocument& bad) {
      throw BadDocument(fail("{}[{}]: {}", key, index, bad.what()));
    }
    ++index;
  }
}

}  // namespace profscope::json
