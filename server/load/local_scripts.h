// The scripts and source maps that a V8 profile names.
#pragma once

#include <optional>
#include <string_view>

#include "profile/formats/read.h"
#include "server/flags.h"

namespace profscope {

// `name` is an absolute path, or what -source_map turns into a path. Nothing is fetched.
std::optional<LocalFile> read_local_script(std::string_view name, const Flags& flags);

}  // namespace profscope
