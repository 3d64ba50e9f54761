#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace profscope {

std::string encode_base64(std::string_view bytes);

// Passes over white space, which a mail program may have put in.
std::optional<std::string> decode_base64(std::string_view text);

}  // namespace profscope
