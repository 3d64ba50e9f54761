#include "profile/formats/utf16.h"

#include <cstdint>
#include <string>
#include <utility>

namespace profscope {
namespace {

void append_code_point(std::string& out, uint32_t code) {
  const int extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr uint32_t kLeads[] = {0, 0xC0, 0xE0, 0xF0};
  out += static_cast<char>(kLeads[extra] | code >> (6 * extra));
  for (int shift = 6 * (extra - 1); shift >= 0; shift -= 6) {
    out += static_cast<char>(0x80 | (code >> shift & 0x3F));
  }
}

class Utf16Decoder final : public ByteSource {
 public:
  Utf16Decoder(std::unique_ptr<ByteSource> encoded, bool big_endian)
      : encoded_(std::move(encoded)), big_endian_(big_endian) {}

  Result<size_t> read(char* buffer, size_t size) override {
    while (decoded_.empty()) {
      char block[8192];
      TRY_ASSIGN(const size_t count, encoded_->read(block, sizeof block));
      if (count == 0 && !has_half_ && high_surrogate_ == 0) return size_t{0};
      if (count == 0) end_inside_character();
      for (const char byte : std::string_view(block, count)) take_byte(static_cast<uint8_t>(byte));
    }
    const size_t count = decoded_.copy(buffer, size);
    decoded_.erase(0, count);
    return count;
  }

 private:
  static constexpr uint32_t kReplacement = 0xFFFD;

  void take_byte(uint32_t byte) {
    has_half_ = !has_half_;
    if (has_half_) {
      half_ = byte;
    } else {
      take_unit(big_endian_ ? half_ << 8 | byte : byte << 8 | half_);
    }
  }

  void end_inside_character() {
    has_half_ = false;
    high_surrogate_ = 0;
    append_code_point(decoded_, kReplacement);
  }

  void take_unit(uint32_t unit) {
    const uint32_t high = std::exchange(high_surrogate_, 0);
    const bool is_low = (unit & 0xFC00) == 0xDC00;
    if (high != 0 && is_low) {
      append_code_point(decoded_, 0x10000 + ((high & 0x3FF) << 10 | (unit & 0x3FF)));
      return;
    }
    if (high != 0) append_code_point(decoded_, kReplacement);
    if ((unit & 0xFC00) == 0xD800) {
      high_surrogate_ = unit;
    } else {
      append_code_point(decoded_, is_low ? kReplacement : unit);
    }
  }

  std::unique_ptr<ByteSource> encoded_;
  bool big_endian_;
  bool has_half_ = false;
  uint32_t half_ = 0;
  uint32_t high_surrogate_ = 0;
  std::string decoded_;
};

template <bool kBigEndian>
std::unique_ptr<ByteSource> make_utf16_decoder(std::unique_ptr<ByteSource> encoded) {
  return std::make_unique<Utf16Decoder>(std::move(encoded), kBigEndian);
}

}  // namespace

Decoder find_utf16_decoder(std::string_view head) {
  if (head.starts_with("\xFE\xFF")) return make_utf16_decoder<true>;
  if (head.starts_with("\xFF\xFE")) return make_utf16_decoder<false>;
  return nullptr;
}

}  // namespace profscope
