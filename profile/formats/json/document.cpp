#include "profile/formats/json/document.h"

#include <algorithm>
#include <string>

#include "profile/base/text.h"
#include "profile/formats/json/stream.h"

namespace profscope::json {
namespace {

// Where the quote is that closes the string whose text begins at `at`; past the end if none does.
size_t end_of_string(std::string_view source, size_t at) {
  while (at < source.size() && source[at] != '"') at += source[at] == '\\' ? 2U : 1U;
  return at;
}

std::optional<Number> parse_number(std::string_view text) {
  const size_t point = std::min(text.find('.'), text.size());
  const std::optional<int64_t> whole = parse_int(text.substr(0, point));
  if (whole && point == text.size()) return *whole;
  const std::optional<double> value = parse_double(text);
  if (!value) return std::nullopt;
  if (!whole || text.find_first_of("eE") != std::string_view::npos) return Number::of(*value);
  const Number fraction = Number::of(parse_double(text.substr(point)).value_or(0));
  return *value < 0 ? Number(*whole) - fraction : Number(*whole) + fraction;
}

[[noreturn]] void throw_wrong_type(std::string_view expected, const Value& found) {
  const std::string type = was_streamed(found) ? "array" : found.type_name();
  throw BadDocument(fail("expected {}, found {}", expected,
                         found.is_string() ? quote(found.get_ref<const std::string&>()) : type));
}

}  // namespace

bool mentions_key(std::string_view head, std::string_view key, int64_t max_depth) {
  if (!trim(head).starts_with('{')) return false;
  int64_t depth = 0;
  for (size_t at = 0; at < head.size(); ++at) {
    const char c = head[at];
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
    if (c != '"') continue;
    const size_t start = at + 1;
    at = end_of_string(head, start);
    if (at < head.size() && depth <= max_depth && head.substr(start, at - start) == key &&
        trim(head.substr(at + 1)).starts_with(':')) {
      return true;
    }
  }
  return false;
}

Result<Profile> read_json(Input& input, const Limits& limits,
                          const std::function<Profile(const Value& document)>& convert) {
  return attempt([&] { return convert(stream(input, limits)); });
}

void check(const Status& status) {
  if (!status) throw BadDocument(status.error());
}

const Value* find(const Value& object, std::string_view key) {
  if (!object.is_object()) throw_wrong_type("an object", object);
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

const Value& member(const Value& object, std::string_view key) {
  const Value* const found = find(object, key);
  if (found == nullptr) throw BadDocument(fail("\"{}\" is missing", key));
  return *found;
}

const Value& list(const Value& object, std::string_view key) {
  const Value& found = member(object, key);
  if (!found.is_array()) throw_wrong_type(fmt::format("a list for \"{}\"", key), found);
  return found;
}

std::string_view text(const Value& object, std::string_view key) {
  const Value* const found = find(object, key);
  if (found == nullptr) return {};
  if (!found->is_string()) throw_wrong_type(fmt::format("a string for \"{}\"", key), *found);
  return found->get_ref<const std::string&>();
}

std::optional<Number> as_number(const Value& value) {
  if (value.is_string()) return parse_number(value.get_ref<const std::string&>());
  if (!value.is_number()) return std::nullopt;
  const auto approximate = value.get<double>();
  const bool is_whole = value.is_number_integer() && approximate < 0x1p62;
  return is_whole ? Number(value.get<int64_t>()) : Number::of(approximate);
}

Number number(const Value& value) {
  if (const std::optional<Number> parsed = as_number(value)) return *parsed;
  throw_wrong_type("a number", value);
}

Number number(const Value& object, std::string_view key, Number fallback) {
  const Value* const found = find(object, key);
  if (found == nullptr) return fallback;
  if (const std::optional<Number> parsed = as_number(*found)) return *parsed;
  throw_wrong_type(fmt::format("a number for \"{}\"", key), *found);
}

}  // namespace profscope::json
