// The files that these tests go through.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace profscope {

// The paths of all files under `folder`, which is relative to the checkout, in order.
inline std::vector<std::string> files_under(std::string_view folder) {
  std::vector<std::string> paths;
  std::error_code absent;
  const std::filesystem::path root = std::filesystem::path(CHECKOUT) / folder;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root, absent)) {
    if (entry.is_regular_file()) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace profscope
