// The data in a saved page. Each payload is gzipped and base64-encoded, in an element of its own.
#pragma once

#include <string>
#include <string_view>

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

}  // namespace profscope
