#include "server/stores/selector.h"

#include <re2/re2.h>

#include "profile/base/text.h"

namespace profscope {
namespace {

// A backslash that escapes nothing stays, so "a\.b" is the regular expression that was meant.
std::string unquoted(std::string_view text) {
  if (text.starts_with('`')) return std::string(text.substr(1, text.size() - 2));
  if (!text.starts_with('"') && !text.starts_with('\'')) return std::string(text);
  static const RE2 escape(R"(\\([\\"']))");
  std::string value(text.substr(1, text.size() - 2));
  RE2::GlobalReplace(&value, escape, R"(\1)");
  return value;
}

std::string in_quotes(std::string_view value) {
  std::string text = "\"";
  for (const char c : value) {
    if (c == '"' || c == '\\' || c == '\n') text += '\\';
    text += c == '\n' ? 'n' : c;
  }
  return text + '"';
}

}  // namespace

std::string Matcher::text() const {
  static const RE2 plain_name(R"([A-Za-z_]\w*)");
  return (RE2::FullMatch(label, plain_name) ? label : in_quotes(label)) + relation +
         in_quotes(value);
}

Result<Selector> Selector::parse(std::string_view query) {
  // Between the words, a plus sign is a space that a form has encoded.
  static const RE2 matcher(fmt::format(
      R"({0}([\w.]+|{1}){0}(=~|!~|!=|=){0}({1}|'(?:[^'\\]|\\.)*'|`[^`]*`|[^\s,"'`=~][^\s,"'`]*){0}(?:,{0}|$))",
      R"([\s+]*)", R"("(?:[^"\\]|\\.)*")"));
  query = trim(query);
  const size_t brace = std::min(query.find('{'), query.size());
  Selector selector{std::string(trim(query.substr(0, brace)))};
  if (selector.type.find_first_of("=\"}") != std::string::npos) {
    return fail(R"(query: labels go in braces, as in cpu{{service_name="shop"}}; )"
                "put the URL in single quotes, so that the shell leaves them alone");
  }
  if (brace == query.size()) return selector;
  if (!query.ends_with('}')) return fail("query: {} does not end with }}", quote(query));

  const std::string_view inside = trim(query.substr(brace + 1, query.size() - brace - 2));
  re2::StringPiece rest(inside.data(), inside.size());
  for (std::string label, relation, value; !rest.empty();) {
    if (!RE2::Consume(&rest, matcher, &label, &relation, &value)) {
      return fail(R"(query: expected LABEL="VALUE", or the same with !=, =~ or !~, at {})",
                  quote({rest.data(), rest.size()}));
    }
    selector.matchers.push_back({unquoted(label), relation, unquoted(value)});
  }
  return selector;
}

std::string Selector::braces() const {
  std::vector<std::string> texts;
  texts.reserve(matchers.size());
  for (const Matcher& matcher : matchers) texts.push_back(matcher.text());
  return "{" + join(texts, ",") + "}";
}

}  // namespace profscope
