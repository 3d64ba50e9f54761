// A store's query, such as cpu{service_name="shop", pod=~"canary-.*"}.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"

namespace profscope {

struct Matcher {
  std::string label;
  std::string relation;  // =, !=, =~ or !~
  std::string value;

  std::string text() const;
};

struct Selector {
  std::string type{};  // a profile type's ID, or a part of one
  std::vector<Matcher> matchers{};

  // Either half may be absent, and so may the quotes of a value, which shells like to remove.
  static Result<Selector> parse(std::string_view query);

  // {a="b",c!="d"}
  std::string braces() const;
  std::string text() const { return type + braces(); }
};

}  // namespace profscope
