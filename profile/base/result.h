// Errors as values: the engine also runs in WebAssembly, where it cannot throw.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <utility>

namespace profscope {

struct Error {
  std::string message;
};

template <class... Args>
Error fail(fmt::format_string<Args...> format, Args&&... args) {
  return {fmt::format(format, std::forward<Args>(args)...)};
}

template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return value_.has_value(); }
  T& operator*() & { return *value_; }
  const T& operator*() const& { return *value_; }
  T&& operator*() && { return *std::move(value_); }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }
  const Error& error() const { return error_; }

 private:
  std::optional<T> value_;
  Error error_;
};

// A result with no value. `return {};` is success.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return !error_.has_value(); }
  const Error& error() const { return *error_; }

 private:
  std::optional<Error> error_;
};

}  // namespace profscope

// Returns the error of a Status or Result from the enclosing function.
#define TRY(...)                                                         \
  do {                                                                   \
    if (const auto& tried = (__VA_ARGS__); !tried) return tried.error(); \
  } while (false)

// TRY_ASSIGN(const Selection selection, select(...));
#define TRY_ASSIGN(target, ...) PROFSCOPE_TRY_AT(__LINE__, target, __VA_ARGS__)
#define PROFSCOPE_TRY_AT(line, target, ...) PROFSCOPE_TRY_NAMED(line, target, __VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define PROFSCOPE_TRY_NAMED(line, target, ...)      \
  auto result_##line = (__VA_ARGS__);               \
  if (!result_##line) return result_##line.error(); \
  target = *std::move(result_##line)
// NOLINTEND(bugprone-macro-parentheses)
