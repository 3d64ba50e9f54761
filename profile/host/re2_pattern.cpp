#include <re2/re2.h>

#include <memory>
#include <string>
#include <string_view>

#include "profile/base/text.h"
#include "profile/host/native.h"

namespace profscope {
namespace {

// Go reads each stray byte as U+FFFD, which "." matches. RE2 would match nothing there.
std::string replace_stray_bytes(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const size_t length = utf8_sequence_length(text);
    valid += length == 0 ? std::string_view("\uFFFD") : text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return valid;
}

class Re2Pattern final : public Pattern {
 public:
  explicit Re2Pattern(std::string_view expression)
      : expression_(re2::StringPiece(expression.data(), expression.size()), RE2::Quiet) {}

  const RE2& expression() const { return expression_; }

  bool matches(std::string_view text) const override {
    return is_valid_utf8(text) ? search(text) : search(replace_stray_bytes(text));
  }

 private:
  bool search(std::string_view text) const {
    return expression_.Match(re2::StringPiece(text.data(), text.size()), 0, text.size(),
                             RE2::UNANCHORED, nullptr, 0);
  }

  RE2 expression_;
};

}  // namespace

Result<std::unique_ptr<Pattern>> compile_pattern(std::string_view expression) {
  auto pattern = std::make_unique<Re2Pattern>(expression);
  if (!pattern->expression().ok()) {
    return fail("bad regular expression {}: {}", quote(expression), pattern->expression().error());
  }
  return std::unique_ptr<Pattern>(std::move(pattern));
}

}  // namespace profscope
