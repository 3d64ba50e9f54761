// What the fuzzer feeds, and what the unit tests replay its findings through.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "profile/base/result.h"
#include "profile/model/profile.h"
#include "profile/query/options/code_provider.h"

namespace profscope {

// Refusing the bytes is a success. An error is a broken promise, such as a dangling ID in a profile
// that was accepted. `choice` picks one of the queries on a profile; without it all are run.
using FuzzFunction = Status(std::string_view bytes, std::optional<size_t> choice);

struct FuzzTarget {
  std::string_view name;
  FuzzFunction* run;
};

std::span<const FuzzTarget> fuzz_targets();
const FuzzTarget* find_fuzz_target(std::string_view name);

FuzzFunction fuzz_any_format;
FuzzFunction fuzz_ghc_stream;
FuzzFunction fuzz_source_map;
FuzzFunction fuzz_page_data;
FuzzFunction fuzz_object;
FuzzFunction fuzz_go_table;
FuzzFunction fuzz_tool_output;
FuzzFunction fuzz_text;
FuzzFunction fuzz_commands;
FuzzFunction fuzz_settings;
FuzzFunction fuzz_http;
FuzzFunction fuzz_request;

// queries.cpp

Status check_model(const Profile& profile);
// Whether the profile keeps the model's rules, and can be queried, reported and written.
Status exercise_profile(const Profile& profile, std::optional<size_t> choice);
// Puts `request`, such as "top?f=main", to the view and the report of that name.
Status exercise_request(const Profile& profile, std::string_view request, CodeProvider& code);

}  // namespace profscope
