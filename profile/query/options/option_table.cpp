#include "profile/query/options/option_table.h"

#include <algorithm>
#include <optional>

#include "profile/base/parameters.h"
#include "profile/base/text.h"

namespace profscope {
namespace {

template <class T>
bool store_parsed(T* field, std::optional<T> parsed) {
  if (parsed) *field = *parsed;
  return parsed.has_value();
}

// Each returns what the text should have been, or "" on success.
struct FieldSetter {
  std::string_view text;

  std::string_view operator()(bool* field) const {
    return store_parsed(field, parse_bool(text)) ? "" : "true or false";
  }
  std::string_view operator()(int64_t* field) const {
    return store_parsed(field, parse_int(text)) ? "" : "a whole number";
  }
  std::string_view operator()(double* field) const {
    return store_parsed(field, parse_double(text)) ? "" : "a number";
  }
  std::string_view operator()(std::string* field) const {
    *field = text;
    return "";
  }
  std::string_view operator()(std::vector<std::string>* field) const {
    if (!text.empty()) field->emplace_back(text);
    return "";
  }
  std::string_view operator()(Filter* field) const {
    field->expressions.clear();
    return (*this)(&field->expressions);
  }
};

struct FieldPrinter {
  std::string operator()(const std::vector<std::string>* field) const { return join(*field, " "); }
  std::string operator()(const Filter* field) const { return join(field->expressions, " & "); }
  std::string operator()(const bool* field) const { return fmt::format("{}", *field); }
  std::string operator()(const int64_t* field) const { return fmt::format("{}", *field); }
  std::string operator()(const double* field) const { return fmt::format("{}", *field); }
  std::string operator()(const std::string* field) const { return *field; }
};

}  // namespace

std::vector<std::string_view> Option::choices() const {
  return contains(value_name, "|") ? split(value_name, '|') : std::vector<std::string_view>();
}

Status Option::set(std::string_view value) const {
  const std::vector<std::string_view> valid = choices();
  const bool is_choice =
      valid.empty() || value.empty() || std::find(valid.begin(), valid.end(), value) != valid.end();
  const std::string_view expected = is_choice ? std::visit(FieldSetter{value}, field) : value_name;
  if (expected.empty()) return {};
  return fail("invalid value {} for {}: expected {}", quote(value), flag, expected);
}

std::string Option::value() const { return std::visit(FieldPrinter(), field); }

const Option* find_option(std::span<const Option> table, std::string_view flag) {
  const auto row = std::find_if(table.begin(), table.end(),
                                [&](const Option& option) { return option.flag == flag; });
  return row == table.end() ? nullptr : &*row;
}

}  // namespace profscope
