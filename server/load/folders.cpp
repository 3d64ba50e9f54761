#include "server/load/folders.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "profile/host/files.h"
#include "server/load/perf_data.h"

namespace profscope {
namespace {

// perf records into a folder under --threads and --kcore. Such a one is a single profile.
bool holds_profiles(const std::string& path) {
  std::error_code error;
  return std::filesystem::is_directory(path, error) && file_in_perf_folder(path) == path;
}

// This goes by names, so that a damaged profile is reported and not passed over.
bool may_be_profile(const std::filesystem::path& path) {
  const std::string extension = path.extension();
  return !path.filename().native().starts_with('.') && extension != ".test" && extension != ".md" &&
         !holds_profiles(path);
}

std::string_view folder_of_file(const ProfileSource& source) {
  const std::string_view path = source.path();
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "" : path.substr(0, slash);
}

}  // namespace

Result<std::vector<std::string>> profiles_at(const std::string& location) {
  if (location == "-" || !holds_profiles(location)) return std::vector{location};
  std::vector<std::string> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(location, error), end; !error && entry != end;
       entry.increment(error)) {
    if (may_be_profile(entry->path())) paths.push_back(entry->path());
  }
  if (error) return system_failure(location, error.value());
  // Beside profiles of another kind, text files are what the benchmarks printed.
  const auto is_text = [](const std::string& path) { return path.ends_with(".txt"); };
  if (!std::ranges::all_of(paths, is_text)) std::erase_if(paths, is_text);
  if (paths.empty()) return fail("{}: the folder holds no profiles", location);
  std::ranges::sort(paths, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return paths;
}

std::string_view common_folder(SourceSpan sources) {
  const std::string_view folder = folder_of_file(*sources.front());
  const auto is_in_it = [&](const auto& other) { return folder_of_file(*other) == folder; };
  return sources.size() > 1 && std::ranges::all_of(sources, is_in_it) ? folder : "";
}

}  // namespace profscope
