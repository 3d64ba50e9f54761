#include "profile/formats/json/document.h"

#include <cmath>
#include <string>
#include <utility>

#include "profile/base/text.h"

namespace profscope::json {
namespace {

// Where the quote is that closes the string whose text begins at `at`; past the end if none does.
size_t end_of_string(std::string_view source, size_t at) {
  while (at < source.size() && source[at] != '"') at += source[at] == '\\' ? 2U : 1U;
  return at;
}

// Runs before the parser, so that nothing is built for a document that will be refused.
Status check_limits(std::string_view source, const Limits& limits) {
  int64_t depth = 0;
  for (size_t at = 0; at < source.size(); ++at) {
    const char c = source[at];
    if (c == '"') {
      const size_t start = at + 1;
      at = end_of_string(source, start);
      if (std::cmp_greater(at - start, limits.max_string_length)) {
        return over_limit(fmt::format("byte {}: the length of a string", start),
                          "max_string_length", limits.max_string_length);
      }
    } else if (c == ']' || c == '}') {
      --depth;
    } else if ((c == '[' || c == '{') && ++depth > limits.max_json_depth) {
      return over_limit(fmt::format("byte {}: the nesting of the JSON", at), "max_json_depth",
                        limits.max_json_depth);
    }
  }
  return {};
}

// The library's message without its own name for the error, and without the input that it echoes.
Error syntax_error(const Value::exception& error) {
  std::string_view message = error.what();
  message = message.substr(0, message.find("; last read"));
  message = trim(message.substr(message.find(']') + 1));
  consume_prefix(message, "parse error at ");
  return {std::string(message.substr(0, 200))};
}

[[noreturn]] void throw_wrong_type(std::string_view expected, const Value& found) {
  throw BadDocument(fail("expected {}, found {}", expected,
                         found.is_string() ? quote(found.get_ref<const std::string&>())
                                           : std::string(found.type_name())));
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
  // Checked as it grows, so that a refusal does not wait for the end.
  std::string_view source;
  for (size_t size = size_t{1} << 20;; size *= 8) {
    source = input.peek(size);
    TRY(check_limits(source, limits));
    if (source.size() < size) break;
  }
  try {
    return attempt([&] { return convert(Value::parse(source)); });
  } catch (const Value::exception& error) {
    return syntax_error(error);
  }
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

std::optional<long double> as_number(const Value& value) {
  if (value.is_number()) return value.get<long double>();
  if (!value.is_string()) return std::nullopt;
  const auto& quoted = value.get_ref<const std::string&>();
  if (const std::optional<int64_t> whole = parse_int(quoted)) return *whole;
  return parse_double(quoted);
}

long double number(const Value& value) {
  if (const std::optional<long double> parsed = as_number(value)) return *parsed;
  throw_wrong_type("a number", value);
}

long double number(const Value& object, std::string_view key, long double fallback) {
  const Value* const found = find(object, key);
  if (found == nullptr) return fallback;
  if (const std::optional<long double> parsed = as_number(*found)) return *parsed;
  throw_wrong_type(fmt::format("a number for \"{}\"", key), *found);
}

int64_t rounded(long double value) {
  if (std::abs(value) < 0x1p62L - 1) return std::llround(value);
  throw BadDocument(fail("the value {} is too large", static_cast<double>(value)));
}

}  // namespace profscope::json
