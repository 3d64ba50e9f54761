#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "profile/formats/input.h"

namespace profscope {

// Levels run from 1, the fastest, to 12, the smallest.
std::string gzip(std::string_view bytes, int level = 6);

using Decoder = std::unique_ptr<ByteSource> (*)(std::unique_ptr<ByteSource> encoded);

// The decoder of data that begins so (4 bytes are enough), or null if it is not compressed.
Decoder find_decompressor(std::string_view head);

// The message of a decoder whose input stops short.
inline constexpr std::string_view kCutOffMessage = "the compressed data is cut off";

}  // namespace profscope
