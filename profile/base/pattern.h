// Regular expressions in RE2's syntax: RE2 itself natively, RE2JS in a saved page.
#pragma once

#include <memory>
#include <string_view>

#include "profile/base/result.h"

namespace profscope {

class Pattern {
 public:
  virtual ~Pattern() = default;
  // Whether any part of `text` matches. Safe to call from several threads.
  virtual bool matches(std::string_view text) const = 0;
};

// The error names the expression and what is wrong with it.
using PatternCompiler = Result<std::unique_ptr<Pattern>> (*)(std::string_view expression);

}  // namespace profscope
