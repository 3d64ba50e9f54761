// The row type of the option tables. The command line, the shell, URLs, saved configurations,
// help, the man page and completions all read these rows.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "profile/base/result.h"

namespace profscope {

// A filter's expressions. Setting a flag replaces them, as in pprof. A repeated URL parameter
// adds one, and each narrows the result further.
struct Filter {
  std::vector<std::string> expressions;
  bool empty() const { return expressions.empty(); }
};

// Setting a vector adds to it: the flag is repeatable.
using OptionField =
    std::variant<bool*, int64_t*, double*, std::string*, std::vector<std::string>*, Filter*>;

struct Option {
  std::string_view flag;
  std::string_view parameter;   // in URLs; empty if no URL may set it
  OptionField field;            // in the struct that the table was made for
  std::string_view value_name;  // "REGEX" in help; or the only valid values, as "flat|cum"
  std::string_view help;

  bool is_switch() const { return std::holds_alternative<bool*>(field); }
  std::vector<std::string_view> choices() const;
  // The error names the flag and the value.
  Status set(std::string_view value) const;
  // As `set` reads it. The default is this of a default-constructed struct.
  std::string value() const;
};

const Option* find_option(std::span<const Option> table, std::string_view flag);

}  // namespace profscope
