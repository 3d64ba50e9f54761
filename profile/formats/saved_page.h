// The data in a saved page. Each payload is gzipped and base64-encoded, in an element of its own.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/limits.h"
#include "profile/base/result.h"

namespace profscope {

// What a saved page is told by. It comes early in the head.
inline constexpr std::string_view kSavedPageMark =
    R"(<meta name="generator" content="profscope saved page">)";

// The element that holds `bytes` under `name`.
std::string saved_page_payload(std::string_view name, std::string_view bytes);

// The CodeExcerpts::encoded of a saved page; "" if it has none.
Result<std::string> saved_page_excerpts(std::string_view html, const Limits& limits);

// A page of several profiles has this element, which names them. Their payloads are "profile-1",
// "excerpts-1", "profile-2" and so on.
std::string saved_page_contents(std::span<const std::string> names);

Status check_saved_profile_count(size_t count);

struct NamedPage {
  std::string name;
  std::string html;  // only its data
};

// A page of one profile for each in a page of several. None for any other page.
Result<std::vector<NamedPage>> split_saved_page(std::string_view html, const Limits& limits);

}  // namespace profscope
