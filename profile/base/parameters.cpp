#include "profile/base/parameters.h"

#include <algorithm>

#include "profile/base/text.h"

namespace profscope {
namespace {

Result<std::string> percent_decode(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += text[at] == '+' ? ' ' : text[at];
      continue;
    }
    const auto byte = at + 2 < text.size() ? parse_uint(text.substr(at + 1, 2), 16) : std::nullopt;
    if (!byte) return fail("bad percent escape in {}", quote(text));
    decoded += static_cast<char>(*byte);
    at += 2;
  }
  return decoded;
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (letter || is_digit(c) || contains("-._~", {&c, 1})) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<uint8_t>(c));
    }
  }
  return encoded;
}

}  // namespace

Result<Parameters> Parameters::parse(std::string_view query) {
  Parameters parameters;
  for (const std::string_view entry : split(query, '&')) {
    if (entry.empty()) continue;
    const size_t equals = std::min(entry.find('='), entry.size());
    TRY_ASSIGN(std::string name, percent_decode(entry.substr(0, equals)));
    TRY_ASSIGN(std::string value, percent_decode(entry.substr(std::min(equals + 1, entry.size()))));
    parameters.entries.emplace_back(std::move(name), std::move(value));
  }
  return parameters;
}

std::string Parameters::encode() const {
  std::string query;
  for (const auto& [name, value] : entries) {
    if (!query.empty()) query += '&';
    query += percent_encode(name) + '=' + percent_encode(value);
  }
  return query;
}

std::string_view Parameters::text(std::string_view name, std::string_view fallback) const {
  for (const auto& [key, value] : entries) {
    if (key == name && !value.empty()) return value;
  }
  return fallback;
}

Result<bool> Parameters::flag(std::string_view name) const {
  const std::string_view value = text(name, "f");
  if (const std::optional<bool> parsed = parse_bool(value)) return *parsed;
  return fail("{} must be t or f, not {}", name, quote(value));
}

Result<int64_t> Parameters::integer(std::string_view name, int64_t fallback, int64_t minimum,
                                    int64_t maximum) const {
  const std::string_view value = text(name);
  if (value.empty()) return fallback;
  const std::optional<int64_t> parsed = parse_int(value);
  if (parsed && *parsed >= minimum && *parsed <= maximum) return *parsed;
  return fail("{} must be a whole number from {} to {}, not {}", name, minimum, maximum,
              quote(value));
}

std::optional<bool> parse_bool(std::string_view text) {
  const std::string word = to_lower(text);
  if (word == "true" || word == "t" || word == "yes" || word == "y" || word == "1") return true;
  if (word == "false" || word == "f" || word == "no" || word == "n" || word == "0") return false;
  return std::nullopt;
}

}  // namespace profscope
