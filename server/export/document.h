// What a served page and a saved one have in common.
#pragma once

#include <string>
#include <string_view>

namespace profscope {

// A document with an empty body, which the application fills. `head` is markup; `title` is text.
std::string html_document(std::string_view title, std::string_view head);

}  // namespace profscope
