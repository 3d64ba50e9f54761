// Python's marshal format, as far as a pstats file uses it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/base/table.h"
#include "profile/model/strings.h"

namespace profscope {

enum class MarshalId : uint32_t {};

struct MarshalValue {
  enum class Kind : uint8_t { kNumber, kText, kTuple, kDict };
  Kind kind = Kind::kNumber;
  size_t offset = 0;  // in the file
  double number = 0;
  StringId text{};
  std::vector<MarshalId> items{};  // of a dict: key, value, key, value
};

using MarshalValues = Table<MarshalId, MarshalValue>;

// The outermost value is the first.
Result<MarshalValues> parse_marshal(std::string_view bytes, StringTable& strings);

}  // namespace profscope
