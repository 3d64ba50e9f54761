#include "profile/formats/json/stream.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <string>
#include <utility>

#include "profile/base/text.h"

namespace profscope::json {
namespace {

// The bytes of an input, for the library's parser.
class Bytes {
 public:
  struct Iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    Bytes* bytes;

    char operator*() const { return *bytes->next_; }
    Iterator& operator++() {
      ++bytes->next_;
      return *this;
    }
    // The parser compares only with the end.
    bool operator==(const Iterator&) const {
      return bytes->next_ == bytes->end_ && !bytes->read_piece();
    }
  };

  Bytes(Input& input, const Limits& limits) : input_(input), limits_(limits) {}

  uint64_t offset() const { return input_.offset() + piece_size_ - (end_ - next_); }
  bool has_ended() const { return has_ended_; }

  // The parser keeps all that it has read since the last string or number.
  void end_token(size_t length = 0) {
    check_token(length);
    token_length_ = 0;
  }

 private:
  bool read_piece() {
    constexpr size_t kPieceSize = size_t{64} << 10;
    check_token(token_length_ - std::min(token_length_, kPieceSize));
    input_.skip(piece_size_);
    const std::string_view piece = input_.peek(1).substr(0, kPieceSize);
    next_ = piece.data();
    end_ = next_ + piece.size();
    piece_size_ = piece.size();
    token_length_ += piece.size();
    has_ended_ = piece.empty();
    return !has_ended_;
  }

  void check_token(size_t length) const {
    if (std::cmp_less_equal(length, limits_.max_string_length)) return;
    throw BadDocument(over_limit(fmt::format("byte {}: the length of a string", offset() - length),
                                 "max_string_length", limits_.max_string_length));
  }

  Input& input_;
  const Limits& limits_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  size_t piece_size_ = 0;
  size_t token_length_ = 0;  // counted in whole pieces
  bool has_ended_ = false;
};

// The library's message without its own name for the error, and without the input that it echoes.
Error syntax_error(const Value::exception& error) {
  std::string_view message = error.what();
  message = message.substr(0, message.find("; last read"));
  message = trim(message.substr(message.find(']') + 1));
  consume_prefix(message, "parse error at ");
  return {std::string(message.substr(0, 200))};
}

// Takes the parser's events, as nlohmann::json_sax describes them, and builds values.
class Router {
 public:
  Router(Bytes& bytes, const Limits& limits, const std::vector<Route>& routes)
      : bytes_(bytes), limits_(limits), routes_(routes) {}

  Value take_document() { return std::move(document_); }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add_token(value); }
  bool number_unsigned(uint64_t value) { return add_token(value); }
  bool number_float(double value, const std::string& text) {
    // A double would lose the last digits of a time since the epoch. as_number reads them all.
    const bool is_too_precise = text.size() > 16 && std::abs(value) > 1e9;
    return is_too_precise ? add_token(text) : add_token(value);
  }
  bool string(std::string& text) { return add_token(text, text.size()); }
  bool binary(Value::binary_t&) { return false; }
  bool key(std::string& text) {
    bytes_.end_token(text.size());
    if (passed_over_ == 0) open_.back().key = text;
    return true;
  }
  bool start_object(size_t) { return open(Value::value_t::object); }
  bool start_array(size_t) { return open(Value::value_t::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool parse_error(size_t, const std::string&, const Value::exception& error) {
    if (bytes_.has_ended()) throw CutOff(fail("cut off at {}", syntax_error(error).message));
    throw BadDocument(syntax_error(error));
  }

 private:
  // An object or a list that has not ended.
  struct Open {
    Value value;
    const Route* route = nullptr;
    std::string key{};  // of an object: that of the member being read
    size_t count = 0;   // of a list: its items so far
  };

  bool open(Value::value_t type) {
    if (std::cmp_greater_equal(open_.size() + passed_over_, limits_.max_json_depth)) {
      throw BadDocument(
          over_limit(fmt::format("byte {}: the nesting of the JSON", bytes_.offset() - 1),
                     "max_json_depth", limits_.max_json_depth));
    }
    const bool is_list = type == Value::value_t::array;
    const Route* const route = passed_over_ == 0 ? find_route(is_list) : nullptr;
    if (passed_over_ > 0 || (route != nullptr && !route->visit)) {
      ++passed_over_;
    } else {
      open_.push_back({Value(type), route});
    }
    return true;
  }

  bool close() {
    if (passed_over_ > 0) {
      --passed_over_;
      return true;
    }
    Open& last = open_.back();
    // No JSON text gives a binary value, so one can stand for a list that a route took.
    Value value = last.route != nullptr ? Value::binary({}, last.count) : std::move(last.value);
    open_.pop_back();
    return add(std::move(value));
  }

  bool add_token(Value&& value, size_t length = 0) {
    bytes_.end_token(length);
    return add(std::move(value));
  }

  bool add(Value&& value) {
    if (passed_over_ > 0) return true;
    if (open_.empty()) {
      document_ = std::move(value);
    } else if (Open& parent = open_.back(); parent.value.is_object()) {
      parent.value.get_ref<Value::object_t&>().insert_or_assign(parent.key, std::move(value));
    } else {
      parent.route != nullptr ? visit(*parent.route, value)
                              : parent.value.push_back(std::move(value));
      ++parent.count;
    }
    return true;
  }

  void visit(const Route& route, const Value& item) const {
    try {
      route.visit(item);
    } catch (const BadDocument& bad) {
      throw BadDocument({place() + bad.what()});
    }
  }

  // The route of the list or object that begins now.
  const Route* find_route(bool is_list) const {
    if (const size_t depth = open_.size(); is_list && depth >= 3) {
      const Route* const outer = open_[depth - 2].route;
      if (outer != nullptr && outer->is_tree && open_[depth - 1].key == open_[depth - 3].key) {
        return outer;
      }
    }
    for (const Route& route : routes_) {
      if ((is_list || !route.visit) && is_at(route.path, is_list)) return &route;
    }
    return nullptr;
  }

  bool is_at(std::string_view path, bool is_list) const {
    for (auto outer = open_.rbegin(); outer != open_.rend(); ++outer) {
      const bool holds_list = std::exchange(is_list, outer->value.is_array());
      if (is_list && !holds_list) continue;
      const std::string_view key = is_list ? std::string_view("[]") : outer->key;
      if (key.empty() || !consume_suffix(path, key)) return false;
      if (!path.empty() && !consume_suffix(path, "/")) return false;
    }
    return path.empty();
  }

  // Only the innermost few lists, since a tree may be thousands deep.
  std::string place() const {
    constexpr size_t kMostLevels = 8;
    const size_t first = open_.size() - std::min(open_.size(), kMostLevels);
    std::string text = first > 0 ? fmt::format("byte {}: ", bytes_.offset()) : "";
    for (size_t level = first; level < open_.size(); ++level) {
      if (!open_[level].value.is_array()) continue;
      text += fmt::format("{}[{}]: ", level > 0 ? open_[level - 1].key : "", open_[level].count);
    }
    return text;
  }

  Bytes& bytes_;
  const Limits& limits_;
  const std::vector<Route>& routes_;
  std::vector<Open> open_;
  size_t passed_over_ = 0;  // how deep the parser is in something that nobody wants
  Value document_;
};

}  // namespace

Value stream(Input& input, const Limits& limits, const std::vector<Route>& routes) {
  Bytes bytes(input, limits);
  Router router(bytes, limits, routes);
  Value::sax_parse(Bytes::Iterator{&bytes}, Bytes::Iterator{&bytes}, &router);
  return router.take_document();
}

std::optional<size_t> streamed_count(const Value& object, std::string_view key) {
  if (find(object, key) == nullptr) return std::nullopt;
  return require_streamed(object, key);
}

size_t require_streamed(const Value& object, std::string_view key) {
  const Value& found = member(object, key);
  return was_streamed(found) ? found.get_binary().subtype() : list(object, key).size();
}

}  // namespace profscope::json
