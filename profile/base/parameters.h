// The parameters of a URL's query.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/result.h"

namespace profscope {

struct Parameters {
  std::vector<std::pair<std::string, std::string>> entries;  // in order; a name may repeat

  // From "a=1&b=x%20y", with no leading question mark.
  static Result<Parameters> parse(std::string_view query);
  std::string encode() const;

  // The getters take the first entry with the name, and treat an empty value as none.
  std::string_view text(std::string_view name, std::string_view fallback = {}) const;
  Result<bool> flag(std::string_view name) const;
  Result<int64_t> integer(std::string_view name, int64_t fallback, int64_t minimum = 0,
                          int64_t maximum = INT32_MAX) const;
};

// true, t, yes, y, 1 and their opposites, in any case.
std::optional<bool> parse_bool(std::string_view text);

}  // namespace profscope
