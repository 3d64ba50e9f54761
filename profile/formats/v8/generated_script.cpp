#include "profile/formats/v8/generated_script.h"

#include <algorithm>
#include <cctype>

#include "profile/base/text.h"
#include "profile/formats/base64.h"

namespace profscope {
namespace {

constexpr char kNotAscii = '\x7F';

bool is_identifier_part(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '#' ||
         c == kNotAscii;
}

std::string_view without_last(std::string_view text, std::string_view characters) {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

bool consume_last_word(std::string_view& text, std::string_view word) {
  std::string_view rest = without_last(text, " \t\r\n");
  if (!consume_suffix(rest, word) || (!rest.empty() && is_identifier_part(rest.back())))
    return false;
  text = rest;
  return true;
}

// Empty if the script has no such comment at its end. Elsewhere it may be part of a string.
std::string_view source_mapping_url(std::string_view script) {
  for (script = trim(script); !script.empty();) {
    const size_t start = script.rfind('\n') + 1;
    const std::string_view line = trim(script.substr(start));
    constexpr std::string_view kComment = "//# sourceMappingURL=";
    if (const size_t at = line.rfind(kComment); at != std::string_view::npos) {
      const std::string_view url = line.substr(at + kComment.size());
      if (url.find_first_of("\"'`") == std::string_view::npos) return url;
    }
    if (!line.starts_with("//")) break;
    script = trim(script.substr(0, start));
  }
  return {};
}

}  // namespace

std::optional<LocalFile> find_source_map(const LocalFile& script, const ReadOptions& options) {
  const std::string_view url = source_mapping_url(script.text);
  if (url.starts_with("data:")) {
    return LocalFile{script.path, decode_base64(url.substr(url.find(',') + 1)).value_or("")};
  }
  if (!url.empty()) {
    const std::string named = resolve_script_url(url.substr(0, url.find('?')), script.path);
    if (std::optional<LocalFile> map = options.read_script(named)) return map;
  }
  return options.read_script(script.path + ".map");
}

GeneratedScript::GeneratedScript(std::string_view text) {
  consume_prefix(text, "\xEF\xBB\xBF");
  text_.reserve(text.size());
  while (!text.empty()) {
    const size_t length = std::max<size_t>(utf8_sequence_length(text), 1);
    const std::string_view character = text.substr(0, length);
    text.remove_prefix(length);
    text_.append(length == 4 ? 2 : 1, length == 1 ? character[0] : kNotAscii);
    if (character == "\n" || character == "\u2028" || character == "\u2029") {
      text_.back() = '\n';
      line_starts_.push_back(text_.size());
    }
  }
}

bool GeneratedScript::may_begin_function(ScriptPosition position) const {
  const std::optional<size_t> at = offset_of(position);
  if (!at) return false;
  // An arrow function may begin with its one parameter or "async", and a class with "class".
  const bool begins_word =
      is_identifier_part(text_[*at]) && (*at == 0 || !is_identifier_part(text_[*at - 1]));
  if (!begins_word) return text_[*at] == '(';
  std::string_view rest = std::string_view(text_).substr(*at, 200);
  if (rest.starts_with("async") || rest.starts_with("class")) return true;
  while (!rest.empty() && is_identifier_part(rest.front())) rest.remove_prefix(1);
  return trim(rest).starts_with("=>");
}

std::string GeneratedScript::original_name(std::string_view name, ScriptPosition position,
                                           const SourceMap& map) const {
  const std::optional<size_t> function = offset_of(position);
  // V8 writes "get size", and "Parser.next" for what is assigned to Parser.prototype.next. Each
  // word is looked up, from the last, for as long as the script has it.
  const auto take_word = [&] {
    const std::string_view word = name.substr(name.find_last_of(". ") + 1);
    name.remove_suffix(word.size());
    return word;
  };
  std::string_view word = take_word();
  std::optional<size_t> at = function && !word.empty() ? find_name(word, *function) : std::nullopt;
  std::string original;
  for (int words = 1; at; ++words) {
    const ScriptPosition generated = position_of(*at);
    const SourceMap::Segment* const segment = map.find(generated);
    if (segment != nullptr && segment->generated == generated && segment->name >= 0) {
      word = map.names[segment->name];
    }
    constexpr int kMostWords = 8;
    if (words == kMostWords || !consume_suffix(name, ".")) break;
    original.insert(0, fmt::format(".{}", word));
    word = take_word();
    std::string_view before = std::string_view(text_).substr(0, *at);
    consume_suffix(before, ".");
    consume_suffix(before, ".prototype");
    at = consume_last_word(before, word) ? std::optional(before.size()) : std::nullopt;
  }
  return fmt::format("{}{}{}", name, word, original);
}

std::optional<size_t> GeneratedScript::find_name(std::string_view name, size_t function) const {
  // "function* name(", "name(", "name = async function(" or "name: x =>".
  std::string_view before = without_last(std::string_view(text_).substr(0, function), " *");
  if (consume_last_word(before, name)) return before.size();
  const bool is_class = consume_last_word(before, "constructor") || before.ends_with(']') ||
                        text_.compare(function, 5, "class") == 0;
  if (!is_class) {
    consume_last_word(before, "function");
    consume_last_word(before, "async");
    before = without_last(before, " \t\r\n=:");
    return consume_last_word(before, name) ? std::optional(before.size()) : std::nullopt;
  }
  // A constructor, or a method with a computed key, has the name of its class: "class name" or
  // "name = class".
  constexpr size_t kLongestClass = 100'000;
  const size_t first = function - std::min(function, kLongestClass);
  for (size_t at = function + 1; at-- > first;) {
    if (text_[at] != 'c' || text_.compare(at, 5, "class") != 0) continue;
    before = std::string_view(text_).substr(0, at + 6 + name.size());
    const bool ends_word = !is_identifier_part(text_[before.size()]);
    if (ends_word && consume_last_word(before, name)) return before.size();
    before = without_last(std::string_view(text_).substr(0, at), " =");
    if (consume_last_word(before, name)) return before.size();
  }
  return std::nullopt;
}

std::optional<size_t> GeneratedScript::offset_of(ScriptPosition position) const {
  const auto line = static_cast<size_t>(position.line);
  if (line >= line_starts_.size() || position.column < 0) return std::nullopt;
  const size_t offset = line_starts_[line] + static_cast<size_t>(position.column);
  const size_t end = line + 1 < line_starts_.size() ? line_starts_[line + 1] : text_.size();
  return offset < end ? std::optional(offset) : std::nullopt;
}

ScriptPosition GeneratedScript::position_of(size_t offset) const {
  const auto start = std::ranges::upper_bound(line_starts_, offset) - 1;
  return {static_cast<int32_t>(start - line_starts_.begin()),
          static_cast<int32_t>(offset - *start)};
}

}  // namespace profscope
