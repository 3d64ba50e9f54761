#include "symbolize/support/paths.h"

#include <algorithm>
#include <filesystem>

#include "profile/base/text.h"

namespace profscope {

std::string join_path(std::string_view folder, std::string_view rest) {
  if (folder.empty()) return std::string(rest);
  consume_suffix(folder, "/");
  consume_prefix(rest, "/");
  return std::string(folder).append("/").append(rest);
}

std::string folder_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::vector<std::string> split_path_list(std::string_view list) {
  std::vector<std::string> paths;
  for (const std::string_view path : split(list, ':')) {
    if (!path.empty()) paths.emplace_back(path);
  }
  return paths;
}

std::vector<std::string> list_folder(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end;
       at.increment(error)) {
    paths.push_back(at->path().string());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

bool path_exists(const std::string& path) {
  std::error_code error;
  return std::filesystem::exists(path, error);
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const std::filesystem::path real =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path : real.string();
}

std::string printable(std::string_view path) {
  std::string text(path);
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 127; }, '?');
  return text;
}

bool is_hex_build_id(std::string_view id) {
  return id.size() > 2 && id.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

}  // namespace profscope
