// Parses JSON as it arrives. A reader names the lists that grow with the recording, and gets their
// items one at a time, so that the file is never held whole.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "profile/formats/json/parser.h"

namespace profscope::json {

// A list whose items are visited in order, and not kept. An item is visited when it ends, so the
// lists inside it come first.
struct Route {
  // The keys that lead to the list, through any lists on the way: "profiles/samples". "" is the
  // document itself, and the key "[]" a list that is an item of another.
  std::string_view path;
  // Without it, the list or object at the path is passed over.
  std::function<void(const Value& item)> visit{};
  // Whether each item has such a list again, under the same key.
  bool is_tree = false;
};

// Returns what no route took. An error of a visit gets its place: "profiles[0]: samples[12]: ".
// If it throws CutOff, all whole items before the cut were visited.
Value stream(Input& input, const Limits& limits, const std::vector<Route>& routes = {});

// How many items a route took from this member; nothing if it is absent. Throws if it is no list.
std::optional<size_t> streamed_count(const Value& object, std::string_view key);
// Also throws if it is absent.
size_t require_streamed(const Value& object, std::string_view key);
// Whether `value` stands where a route took a list.
inline bool was_streamed(const Value& value) { return value.is_binary(); }

}  // namespace profscope::json
