#include "profile/formats/saved_page.h"

#include <optional>

#include "profile/base/text.h"
#include "profile/formats/base64.h"
#include "profile/formats/compression.h"
#include "profile/formats/readers.h"
#include "profile/page/codec.h"

namespace profscope {
namespace {

std::string payload_opening(std::string_view name) {
  return fmt::format(R"(<script type="application/octet-stream" id="profscope-{}">)", name);
}

// "" if the page has no such payload.
Result<std::string> read_page_payload(std::string_view html, std::string_view name,
                                      const Limits& limits) {
  const std::string opening = payload_opening(name);
  const size_t start = html.find(opening);
  if (start == std::string_view::npos) return std::string();
  const std::string_view rest = html.substr(start + opening.size());
  const size_t size = rest.find('<');
  if (size == std::string_view::npos) return fail("the saved page is cut off in its {}", name);

  const std::optional<std::string> packed = decode_base64(rest.substr(0, size));
  if (!packed) return fail("the saved page's {}, at byte {}: not base64", name, start);
  Input input(memory_source(*packed), limits);
  const std::string_view bytes = input.peek_all();
  if (!input.status()) {
    return fail("the saved page's {}, at byte {}: {}", name, start, input.status().error().message);
  }
  return std::string(bytes);
}

}  // namespace

std::string saved_page_payload(std::string_view name, std::string_view bytes) {
  return payload_opening(name) + encode_base64(gzip(bytes)) + "</script>\n";
}

Result<std::string> saved_page_excerpts(std::string_view html, const Limits& limits) {
  return read_page_payload(html, "excerpts", limits);
}

bool is_saved_page(std::string_view head) {
  return head.starts_with("<!DOCTYPE html>") && contains(head, kSavedPageMark);
}

Result<Profile> read_saved_page(Input& input, const ReadOptions& options) {
  const std::string_view html = input.peek_all();
  input.skip(html.size());
  TRY_ASSIGN(const std::string bytes, read_page_payload(html, "profile", options.limits));
  if (bytes.empty()) return fail("the saved page holds no profile; it may be cut off");
  Result<Profile> profile = decode_profile(bytes);
  if (!profile) return fail("the saved page's profile: {}", profile.error().message);
  return profile;
}

}  // namespace profscope
