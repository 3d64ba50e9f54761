// How much input is accepted. Each limit has a flag of the same name; see docs/limits.md.
#pragma once

#include <cstdint>
#include <string_view>

#include "profile/base/result.h"

namespace profscope {

struct Limits {
  int64_t max_input_size = int64_t{16} << 30;  // bytes of one source, decompressed
  int64_t max_stack_depth = 1'000'000;
  int64_t max_string_length = int64_t{16} << 20;  // also of one line of a text format
  int64_t max_json_depth = 20'000;
  int64_t max_deep_frames = 100'000'000;  // in all the very deep stacks of a call tree
};

// over_limit("a stack", "max_stack_depth", 100): "a stack is over the limit of 100; ..."
inline Error over_limit(std::string_view what, std::string_view flag, int64_t limit) {
  return fail("{} is over the limit of {}; raise it with -{}", what, limit, flag);
}

}  // namespace profscope
