#pragma once

#include <string>
#include <string_view>

namespace profscope {

// Five characters for four bytes, where base64 takes five and a third. The digits are '(' to '|',
// with '~' in place of '<', so the text cannot end an element. web/page/payload.ts reads it.
std::string encode_base85(std::string_view bytes);

}  // namespace profscope
