#include "profile/formats/saved_page.h"

#include <optional>

#include "profile/base/parameters.h"
#include "profile/base/text.h"
#include "profile/formats/base64.h"
#include "profile/formats/compression.h"
#include "profile/formats/readers.h"
#include "profile/page/codec.h"

namespace profscope {
namespace {

constexpr std::string_view kContentsMagic = "profscope profiles ";
constexpr int64_t kContentsVersion = 1;
constexpr size_t kMostSavedProfiles = 256;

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

// None for a page of one profile.
Result<std::vector<std::string>> read_profile_names(std::string_view html, const Limits& limits) {
  TRY_ASSIGN(const std::string bytes, read_page_payload(html, "contents", limits));
  std::vector<std::string> names;
  if (bytes.empty()) return names;
  std::string_view rest = bytes;
  const bool has_magic = consume_prefix(rest, kContentsMagic);
  const size_t line_end = rest.find('\n');
  const std::optional<int64_t> version = parse_int(rest.substr(0, line_end));
  if (!has_magic || !version || line_end == std::string_view::npos) {
    return fail("the saved page's contents are damaged");
  }
  if (version != kContentsVersion) {
    return fail("the saved page's contents have version {}, and this profscope reads version {}",
                *version, kContentsVersion);
  }
  TRY_ASSIGN(const Parameters listed, Parameters::parse(rest.substr(line_end + 1)));
  TRY(check_saved_profile_count(listed.entries.size()));
  for (const auto& entry : listed.entries) names.push_back(entry.second);
  return names;
}

// The element of a numbered payload under its plain name, still packed; "" if there is none.
std::string without_number(std::string_view html, std::string_view name, size_t number) {
  const std::string opening = payload_opening(fmt::format("{}-{}", name, number));
  const size_t start = html.find(opening);
  if (start == std::string_view::npos) return "";
  const std::string_view rest = html.substr(start + opening.size());
  const size_t size = rest.find('<');
  return payload_opening(name).append(rest.substr(0, size)) +
         (size == std::string_view::npos ? "" : "</script>\n");
}

}  // namespace

Status check_saved_profile_count(size_t count) {
  if (count <= kMostSavedProfiles) return {};
  return fail("a saved page holds at most {} profiles, not {}", kMostSavedProfiles, count);
}

std::string saved_page_contents(std::span<const std::string> names) {
  Parameters listed;
  for (const std::string& name : names) listed.entries.emplace_back("name", name);
  return saved_page_payload(
      "contents", fmt::format("{}{}\n{}", kContentsMagic, kContentsVersion, listed.encode()));
}

Result<std::vector<NamedPage>> split_saved_page(std::string_view html, const Limits& limits) {
  TRY_ASSIGN(const std::vector<std::string> names, read_profile_names(html, limits));
  std::vector<NamedPage> pages;
  pages.reserve(names.size());
  for (const std::string& name : names) {
    const size_t number = pages.size() + 1;
    pages.push_back({name, fmt::format("<!DOCTYPE html>\n{}\n{}{}", kSavedPageMark,
                                       without_number(html, "excerpts", number),
                                       without_number(html, "profile", number))});
  }
  return pages;
}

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
  TRY_ASSIGN(const std::vector<std::string> names, read_profile_names(html, options.limits));
  if (!names.empty()) {
    return fail("the saved page holds {} profiles, {}; open it alone with -http, and download one",
                names.size(), quote(join(names, ", ")));
  }
  TRY_ASSIGN(const std::string bytes, read_page_payload(html, "profile", options.limits));
  if (bytes.empty()) return fail("the saved page holds no profile; it may be cut off");
  Result<Profile> profile = decode_profile(bytes);
  if (!profile) return fail("the saved page's profile: {}", profile.error().message);
  return profile;
}

}  // namespace profscope
