// V8's call frames, as functions with names that keep them apart.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/formats/json/document.h"
#include "profile/model/builder.h"

namespace profscope {

struct V8Frame {
  std::string_view name;  // empty if anonymous
  std::string file;
  int64_t line = 0;  // of the declaration, from 1; 0 if unknown
  int64_t column = 0;
};

// `first` is the number that the file gives a script's first line and column.
V8Frame read_v8_frame(const json::Value& frame, int64_t first);

// One for each frame.
std::vector<FunctionId> add_v8_functions(std::span<const V8Frame> frames, ProfileBuilder& builder);

}  // namespace profscope
