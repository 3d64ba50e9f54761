// The labels of runtime/pprof, as Go prints them: {route: /cart, "user name": "a\tb"}.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace profscope {

struct GoLabel {
  std::string key;
  std::string value;
};

// Removes the braces and what they hold from the start of `text`. Nothing if they are malformed.
std::optional<std::vector<GoLabel>> take_go_labels(std::string_view& text);

}  // namespace profscope
