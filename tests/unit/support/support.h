// Profiles from text and results as text, so that a failing test reads at a glance.
#pragma once

#include <catch2/catch.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "profile/base/result.h"
#include "profile/model/profile.h"
#include "profile/query/options/query.h"

namespace profscope {

// One sample a line, of the type samples/count: "main;parse;memcpy 30".
// A frame may be "name@file:line", and "outer+inner" is one location with `inner` inlined.
// After the value may come labels, "user=ann size=64", and a time in nanoseconds, "@1500".
Profile from_stacks(std::string_view text);

// A query with options given as in a URL, or by their flags' names: "hide=memcpy&g=lines".
Query query_of(const Profile& profile, std::string_view options = {});

// "flat cum name" lines, by falling flat value and then by name.
std::string top(const Profile& profile, std::string_view options = {});

// "main;parse 10" lines, summed and sorted.
std::string stacks(const Profile& profile, std::string_view options = {});

// The JSON of a view of the API.
std::string view(const Profile& profile, std::string_view name, std::string_view parameters = {});

// The content of a file under tests/fixtures.
std::string fixture(std::string_view path);

// The value; an error fails the test.
template <class T>
T must(Result<T> result) {
  if (!result) FAIL(result.error().message);
  return *std::move(result);
}
inline void must(const Status& status) {
  if (!status) FAIL(status.error().message);
}

// The message, or "no error".
template <class Outcome>
std::string error_of(const Outcome& outcome) {
  return outcome ? "no error" : outcome.error().message;
}

}  // namespace profscope
