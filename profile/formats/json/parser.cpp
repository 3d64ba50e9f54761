#include "profile/formats/json/parser.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <string_view>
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

  // Brings the input up to where the parser is, and returns that offset.
  uint64_t catch_up() {
    input_.skip(next_ - unskipped_);
    unskipped_ = next_;
    return input_.offset();
  }
  bool has_ended() const { return has_ended_; }

  // The parser keeps all that it has read since the last string or number.
  void end_token(size_t length = 0) {
    catch_up();
    check_token(length);
    token_length_ = 0;
  }

 private:
  bool read_piece() {
    constexpr size_t kPieceSize = size_t{64} << 10;
    catch_up();
    check_token(token_length_ - std::min(token_length_, kPieceSize));
    const std::string_view piece = input_.peek(1).substr(0, kPieceSize);
    unskipped_ = next_ = piece.data();
    end_ = next_ + piece.size();
    token_length_ += piece.size();
    has_ended_ = piece.empty();
    return !has_ended_;
  }

  void check_token(size_t length) const {
    if (std::cmp_less_equal(length, limits_.max_string_length)) return;
    throw BadDocument(
        over_limit(fmt::format("byte {}: the length of a string", input_.offset() - length),
                   "max_string_length", limits_.max_string_length));
  }

  Input& input_;
  const Limits& limits_;
  const char* unskipped_ = nullptr;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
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

// Takes the parser's events, as nlohmann::json_sax describes them.
class Relay {
 public:
  Relay(Bytes& bytes, const Limits& limits, Listener& listener)
      : bytes_(bytes), limits_(limits), listener_(listener) {}

  bool null() { return literal(nullptr); }
  bool boolean(bool value) { return literal(value); }
  bool number_integer(int64_t value) { return token(value); }
  bool number_unsigned(uint64_t value) { return token(value); }
  bool number_float(double value, const std::string& text) {
    // A double would lose the last digits of a time since the epoch.
    const bool is_too_precise = text.size() > 16 && std::abs(value) > 1e9;
    return is_too_precise ? token(text) : token(value);
  }
  bool string(std::string& text) { return token(text, text.size()); }
  bool binary(Value::binary_t&) { return false; }
  bool key(std::string& text) {
    bytes_.end_token(text.size());
    listener_.key(text);
    return true;
  }
  bool start_object(size_t) { return open(false); }
  bool start_array(size_t) { return open(true); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool parse_error(size_t, const std::string&, const Value::exception& error) {
    bytes_.catch_up();
    if (bytes_.has_ended()) throw CutOff(fail("cut off at {}", syntax_error(error).message));
    throw BadDocument(syntax_error(error));
  }

 private:
  bool open(bool is_list) {
    const uint64_t offset = bytes_.catch_up();
    if (++depth_ > limits_.max_json_depth) {
      throw BadDocument(over_limit(fmt::format("byte {}: the nesting of the JSON", offset - 1),
                                   "max_json_depth", limits_.max_json_depth));
    }
    listener_.open(is_list);
    return true;
  }

  bool close() {
    bytes_.catch_up();
    --depth_;
    listener_.close();
    return true;
  }

  bool literal(Value&& value) {
    bytes_.catch_up();
    listener_.scalar(std::move(value));
    return true;
  }

  bool token(Value&& value, size_t length = 0) {
    bytes_.end_token(length);
    listener_.scalar(std::move(value));
    return true;
  }

  Bytes& bytes_;
  const Limits& limits_;
  Listener& listener_;
  int64_t depth_ = 0;
};

}  // namespace

void parse(Input& input, const Limits& limits, Listener& listener, Then then) {
  Bytes bytes(input, limits);
  Relay relay(bytes, limits, listener);
  Value::sax_parse(Bytes::Iterator{&bytes}, Bytes::Iterator{&bytes}, &relay,
                   Value::input_format_t::json, /*strict=*/then == Then::kEnd);
}

}  // namespace profscope::json
