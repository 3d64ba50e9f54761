#include "profile/query/names/name_parts.h"

#include <algorithm>

#include "profile/base/text.h"

namespace profscope {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

// find_first_of calls memchr for each character of the text, and this for each of the set.
size_t find_any(std::string_view text, std::string_view set) {
  size_t first = kNowhere;
  for (const char c : set) first = std::min(first, text.substr(0, first).find(c));
  return first;
}

bool is_scoped(std::string_view name) {
  if (contains(name, "::")) return true;
  const size_t open = find_any(name, "(<[");
  return open != kNowhere && open > 0 && name[open] != '[' && is_word_character(name[open - 1]);
}

// The type in Rust's "&T as Trait" or "impl Trait for T".
std::string_view implementing_type(std::string_view text) {
  if (consume_prefix(text, "impl ")) {
    if (const size_t at = text.rfind(" for "); at != kNowhere) text.remove_prefix(at + 5);
  } else if (const size_t at = text.rfind(" as "); at != kNowhere) {
    text = text.substr(0, at);
  }
  for (const std::string_view prefix : {"&", "*", "const ", "mut ", "dyn "}) {
    consume_prefix(text, prefix);
  }
  return text;
}

bool is_rust_hash(std::string_view scope) {
  return scope.size() == 17 && scope.front() == 'h' && parse_uint(scope.substr(1), 16);
}

class ScopeReader {
 public:
  explicit ScopeReader(std::vector<std::string_view>& scopes, int nesting = 0)
      : scopes_(scopes), first_(scopes.size()), nesting_(nesting) {}

  void read(std::string_view text) {
    while (!text.empty()) {
      text.remove_prefix(read_scope(text));
      text.remove_prefix(decoration_length(text));
      if (consume_prefix(text, "::")) continue;
      // What came before a space was a return type, if a function follows.
      if (text.find_first_of("(<") == kNowhere && !contains(text, "::")) return;
      scopes_.resize(first_);
      text.remove_prefix(1);
    }
  }

 private:
  size_t read_scope(std::string_view text) {
    constexpr int kDeepestNesting = 8;
    if (const size_t length = operator_length(text, 0); length > 0)
      return add(text.substr(0, length));
    if (!contains("<([{", text.substr(0, 1))) {
      return add(text.substr(0, std::min(text.find_first_of("<([{ "), text.find("::"))));
    }
    const std::string_view group = text.substr(0, past_brackets(text, 0));
    if (group.front() == '<') {
      const bool is_arguments = scopes_.size() > first_ && !group.starts_with("<impl ");  // f::<T>
      if (is_arguments || group.size() < 3 || nesting_ == kDeepestNesting) return group.size();
      ScopeReader(scopes_, nesting_ + 1).read(implementing_type(group.substr(1, group.size() - 2)));
    } else if (group != "(anonymous namespace)" && !group.starts_with("{impl#")) {
      add(group);
    }
    return group.size();
  }

  size_t add(std::string_view scope) {
    if (!scope.empty() && !is_rust_hash(scope)) scopes_.push_back(scope);
    return scope.size();
  }

  // Template arguments, parameters, qualifiers, and notes such as " [clone .cold]".
  static size_t decoration_length(std::string_view text) {
    size_t at = 0;
    while (at < text.size() && !text.substr(at).starts_with("::")) {
      const std::string_view rest = text.substr(at);
      const auto follows = [&](std::string_view word) {
        return rest.starts_with(word) &&
               (rest.size() == word.size() || !is_word_character(rest[word.size()]));
      };
      const bool is_qualifier = follows(" const") || follows(" volatile") ||
                                rest.starts_with(" &") || rest.starts_with(" [") ||
                                rest.starts_with(" (") || rest.starts_with(" <");
      if (rest.front() == ' ' && !is_qualifier) break;
      at = contains("<([{", rest.substr(0, 1)) ? past_brackets(text, at) : at + 1;
    }
    return at;
  }

  std::vector<std::string_view>& scopes_;
  size_t first_;
  int nesting_;
};

// Where the class begins in "org.example.Class.method", or nowhere. A Go name such as
// "main.run.Sort.func1" has the same shape but for its last part.
size_t java_class_start(std::string_view name) {
  const size_t method_dot = name.rfind('.');
  const size_t type_dot = name.substr(0, method_dot).rfind('.');
  if (type_dot == kNowhere || !is_upper(name[type_dot + 1])) return kNowhere;
  const std::vector<std::string_view> packages = split(name.substr(0, type_dot), '.');
  const std::string_view method = name.substr(method_dot + 1);
  const auto is_package = [](std::string_view part) {
    return !part.empty() && is_lower(part.front()) &&
           std::all_of(part.begin(), part.end(), is_word_character);
  };
  const bool is_go_closure = !method.empty() && is_digit(method.back()) &&
                             (method.starts_with("func") || contains(method, "wrap"));
  const bool is_java = packages.size() >= 2 && !is_go_closure &&
                       std::all_of(packages.begin(), packages.end(), is_package);
  return is_java ? type_dot + 1 : kNowhere;
}

}  // namespace

bool is_word_character(char c) { return is_upper(c) || is_lower(c) || is_digit(c) || c == '_'; }

size_t operator_length(std::string_view name, size_t at) {
  constexpr std::string_view kWord = "operator";
  std::string_view rest = name.substr(at);
  if (!consume_prefix(rest, kWord) || rest.empty() || is_word_character(rest.front())) return 0;
  if (at > 0 && is_word_character(name[at - 1])) return 0;
  if (rest.front() == ' ') return kWord.size() + std::min(rest.find_first_of("(<>"), rest.size());
  // perf puts no space before template arguments: "operator<<char>".
  if (rest.size() > 2 && rest.starts_with("<<") && is_word_character(rest[2])) {
    return kWord.size() + 1;
  }
  for (const std::string_view sign :
       {"<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "()", "<", ">"}) {
    if (rest.starts_with(sign)) return kWord.size() + sign.size();
  }
  return kWord.size() + std::min(rest.find_first_not_of("=!+-*/%^&|~[],"), rest.size());
}

size_t past_brackets(std::string_view text, size_t open) {
  const char opening = text[open];
  const char closing = opening == '(' ? ')' : static_cast<char>(opening + 2);  // <>, [] and {}
  size_t depth = 0;
  for (size_t at = open; at < text.size(); ++at) {
    const char c = text[at];
    if (c == opening) {
      ++depth;
    } else if (c == closing) {
      const bool is_arrow = c == '>' && text[at - 1] == '-';
      if (!is_arrow && --depth == 0) return at + 1;
    } else if (opening == '<' && c == '(') {
      at = past_brackets(text, at) - 1;  // in parentheses, < and > may compare
    } else if (opening == '<' && c == 'o') {
      at += std::max<size_t>(operator_length(text, at), 1) - 1;
    }
  }
  return text.size();
}

std::vector<std::string_view> scopes_of(std::string_view name) {
  constexpr size_t kLongestName = 1 << 16;
  std::vector<std::string_view> scopes;
  if (name.size() <= kLongestName && is_scoped(name)) ScopeReader(scopes).read(name);
  return scopes;
}

DottedName::DottedName(std::string_view name) : rest(name) {
  const std::string_view head = name.substr(0, find_any(name, "([ "));
  const size_t slash = head.rfind('/');
  size_t dot = head.find('.', slash == kNowhere ? 0 : slash);
  if (dot == kNowhere || dot == 0 || !is_word_character(name.front())) return;
  if (const size_t type = java_class_start(head); type != kNowhere) {
    is_java = true;
    dot = type - 1;
  } else if (slash == kNowhere && is_upper(name.front())) {
    // A Haskell module runs up to the first part with no capital.
    while (dot + 1 < head.size() && is_upper(head[dot + 1]) &&
           head.find('.', dot + 1) != kNowhere) {
      dot = head.find('.', dot + 1);
    }
  }
  package = name.substr(0, dot);
  rest = name.substr(dot + 1);
}

}  // namespace profscope
