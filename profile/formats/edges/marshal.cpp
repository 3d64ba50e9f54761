#include "profile/formats/edges/marshal.h"

#include <bit>
#include <cmath>
#include <utility>

namespace profscope {
namespace {

class MarshalParser {
 public:
  MarshalParser(std::string_view bytes, StringTable& strings) : bytes_(bytes), strings_(strings) {}

  Result<MarshalValues> parse() && {
    TRY(value(0));
    if (at_ < bytes_.size()) return fail("byte {}: more data follows the profile", at_);
    return std::move(values_);
  }

 private:
  using Kind = MarshalValue::Kind;
  static constexpr int kDeepest = 8;
  static constexpr uint64_t kReferable = 0x80;  // in a type code

  Result<std::string_view> take(uint64_t size) {
    if (size > bytes_.size() - at_) return fail("the file is cut off at byte {}", bytes_.size());
    return bytes_.substr(std::exchange(at_, at_ + size), size);
  }

  Result<uint64_t> little_endian(size_t size) {
    TRY_ASSIGN(const std::string_view bytes, take(size));
    uint64_t number = 0;
    while (size-- > 0) number = number << 8 | static_cast<uint8_t>(bytes[size]);
    return number;
  }

  Result<MarshalId> value(int depth) {
    const size_t offset = at_;
    if (depth > kDeepest) return fail("byte {}: values nest deeper than in a profile", offset);
    TRY_ASSIGN(const uint64_t code, little_endian(1));
    const auto type = static_cast<char>(code & ~kReferable);
    if (type == 'r' || type == 'R') return reference(type == 'r' ? referable_ : interned_);
    const MarshalId id = values_.add({});
    if ((code & kReferable) != 0) referable_.push_back(id);
    if (type == 't') interned_.push_back(id);
    TRY_ASSIGN(MarshalValue parsed, content(type, depth));
    parsed.offset = offset;
    values_[id] = std::move(parsed);
    return id;
  }

  Result<MarshalId> reference(const std::vector<MarshalId>& known) {
    const size_t offset = at_ - 1;
    TRY_ASSIGN(const uint64_t index, little_endian(4));
    if (index < known.size()) return known[index];
    return fail("byte {}: reference {} names no earlier value", offset, index);
  }

  Result<MarshalValue> content(char type, int depth) {
    if (std::string_view("zZ").find(type) != std::string_view::npos) return text(1);
    if (std::string_view("aAstu").find(type) != std::string_view::npos) return text(4);
    if (type == ')' || type == '(') return tuple(type == ')' ? 1 : 4, depth);
    if (type == '{') return dict(depth);
    if (type == 'l') return long_integer();
    if (type == 'c') return fail("it seems to come from Python's profile module; use cProfile");
    if (type != 'i' && type != 'I' && type != 'g') {
      return fail("byte {}: a profile has no value of the marshal type {:#04x}", at_ - 1, +type);
    }
    TRY_ASSIGN(const uint64_t bits, little_endian(type == 'i' ? 4 : 8));
    if (type == 'g') return MarshalValue{.number = std::bit_cast<double>(bits)};
    const int64_t whole = type == 'i' ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits);
    return MarshalValue{.number = static_cast<double>(whole)};
  }

  // A signed count of digits, each of 15 bits.
  Result<MarshalValue> long_integer() {
    TRY_ASSIGN(const uint64_t bits, little_endian(4));
    const int64_t count = static_cast<int32_t>(bits);
    double number = 0;
    double scale = count < 0 ? -1 : 1;
    for (int64_t place = 0; place < std::abs(count); ++place, scale *= 0x1p15) {
      TRY_ASSIGN(const uint64_t digit, little_endian(2));
      number += static_cast<double>(digit) * scale;
    }
    return MarshalValue{.number = number};
  }

  Result<MarshalValue> text(size_t size_bytes) {
    TRY_ASSIGN(const uint64_t size, little_endian(size_bytes));
    TRY_ASSIGN(const std::string_view bytes, take(size));
    return MarshalValue{.kind = Kind::kText, .text = strings_.intern(bytes)};
  }

  Result<MarshalValue> tuple(size_t size_bytes, int depth) {
    TRY_ASSIGN(const uint64_t size, little_endian(size_bytes));
    MarshalValue result{.kind = Kind::kTuple};
    while (result.items.size() < size) {
      TRY_ASSIGN(result.items.emplace_back(), value(depth + 1));
    }
    return result;
  }

  Result<MarshalValue> dict(int depth) {
    MarshalValue result{.kind = Kind::kDict};
    while (result.items.size() % 2 == 1 || !bytes_.substr(at_).starts_with('0')) {
      TRY_ASSIGN(result.items.emplace_back(), value(depth + 1));
    }
    ++at_;
    return result;
  }

  std::string_view bytes_;
  size_t at_ = 0;
  StringTable& strings_;
  MarshalValues values_;
  std::vector<MarshalId> referable_;
  std::vector<MarshalId> interned_;  // the strings that Python 2 refers back to
};

}  // namespace

Result<MarshalValues> parse_marshal(std::string_view bytes, StringTable& strings) {
  return MarshalParser(bytes, strings).parse();
}

}  // namespace profscope
