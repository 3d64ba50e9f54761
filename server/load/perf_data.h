// perf.data, through an installed `perf script`.
#pragma once

#include <string>
#include <string_view>

#include "profile/formats/read.h"

namespace profscope {

bool is_perf_data(std::string_view head);

// `path` is where the input comes from, if it is a file.
Result<Profile> read_perf_data(Input& input, const std::string& path, const ReadOptions& options);

}  // namespace profscope
