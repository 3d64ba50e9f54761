// The two shapes that qualified function names take, and the pieces that they are read by.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace profscope {

// C++ and Rust: "void ns::Box<int>::get(int) const" has the scopes ns, Box and get. A closure is a
// scope, with its braces. Empty if the name has another shape.
std::vector<std::string_view> scopes_of(std::string_view name);

// Go, Java and Haskell: "net/http" and "(*conn).serve"; "java.util" and "HashMap.get".
struct DottedName {
  std::string_view package;  // empty if the name has another shape
  std::string_view rest;
  bool is_java = false;

  explicit DottedName(std::string_view name);
};

bool is_word_character(char c);
// The length of the "operator<<" or "operator new[]" at `at`, whose brackets pair with no others;
// or 0.
size_t operator_length(std::string_view name, size_t at);
// Just past the bracket that closes the one at `open`, or the end of the text.
size_t past_brackets(std::string_view text, size_t open);

}  // namespace profscope
