#pragma once

#include <string_view>

#include "profile/formats/compression.h"

namespace profscope {

// The decoder to UTF-8 of text that begins with a UTF-16 byte order mark, or null.
Decoder find_utf16_decoder(std::string_view head);

}  // namespace profscope
