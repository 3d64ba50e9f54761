// Small operations on paths and folders, none of which fails.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace profscope {

// `rest` goes under `folder` even if it is absolute. An empty folder leaves it as it is.
std::string join_path(std::string_view folder, std::string_view rest);

// "." for a bare name.
std::string folder_of(std::string_view path);

// The non-empty parts of "a:b:c".
std::vector<std::string> split_path_list(std::string_view list);

// The paths of a folder's entries, sorted.
std::vector<std::string> list_folder(const std::string& folder);

bool path_exists(const std::string& path);

// Absolute, with links followed as far as the path exists.
std::string real_path(const std::string& path);

// With its control characters, which a terminal would obey, as question marks.
std::string printable(std::string_view path);

// Whether a profile's build ID may go into a path or a request.
bool is_hex_build_id(std::string_view id);

}  // namespace profscope
