// Writes JSON as it goes. Replies are large parallel arrays, which a document tree would double.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace profscope {

// json.object([&] {
//   json.field("total", 30);
//   json.array("names", [&] { json.value("main"); });
// });
class JsonWriter {
 public:
  template <class Body>
  void object(Body body) {
    open('{');
    body();
    close('}');
  }
  template <class Body>
  void array(Body body) {
    open('[');
    body();
    close(']');
  }
  template <class Body>
  void object(std::string_view name, Body body) {
    key(name).object(body);
  }
  template <class Body>
  void array(std::string_view name, Body body) {
    key(name).array(body);
  }
  // An array of `project(item)` for each item.
  template <class Items, class Project>
  void column(std::string_view name, const Items& items, Project project) {
    array(name, [&] {
      for (const auto& item : items) value(project(item));
    });
  }
  template <class Items>
  void column(std::string_view name, const Items& items) {
    array(name, [&] {
      for (const auto& item : items) value(item);
    });
  }
  template <class T>
  void field(std::string_view name, const T& content) {
    key(name).value(content);
  }

  template <class T>
  void value(const T& content) {
    if constexpr (std::is_same_v<T, bool>) {
      raw(content ? "true" : "false");
    } else if constexpr (std::is_integral_v<T>) {
      write_integer(static_cast<int64_t>(content));
    } else if constexpr (std::is_floating_point_v<T>) {
      write_number(content);
    } else {
      write_string(content);
    }
  }
  JsonWriter& key(std::string_view name);
  // A value that is JSON already, such as "null".
  void raw(std::string_view json);

  // Spares the copies of growing, before this many more bytes and a few fields.
  void expect(size_t size) { out_.reserve(out_.size() + size + 4096); }
  std::string take() { return std::move(out_); }

 private:
  void separate();
  void open(char bracket);
  void close(char bracket);
  void write_integer(int64_t number);
  void write_number(double number);  // null unless finite
  void write_string(std::string_view text);

  std::string out_;
  bool needs_comma_ = false;
};

}  // namespace profscope
