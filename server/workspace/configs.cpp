#include "server/workspace/configs.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>
#include <functional>
#include <mutex>
#include <string>

#include "profile/host/files.h"

namespace profscope {
namespace {

constexpr int64_t kMaxSettingsSize = 16 << 20;

Result<std::string> settings_path() {
  const std::string folder = environment_variable("XDG_CONFIG_HOME");
  if (!folder.empty()) return folder + "/pprof/settings.json";
  const std::string home = environment_variable("HOME");
  if (home.empty()) return fail("configurations need HOME or XDG_CONFIG_HOME to be set");
  return home + "/.config/pprof/settings.json";
}

Result<SettingsFile> read_settings(const std::string& path) {
  SettingsFile file{path};
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return file;
  TRY_ASSIGN(file.text, read_file(path, kMaxSettingsSize));
  return file;
}

// Keeps other servers out until it is closed. A lock on the file would not, since an edit replaces
// the file. Where the file system has no such locks, the edit goes ahead without one.
FileDescriptor lock_folder(const std::filesystem::path& folder) {
  FileDescriptor held(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  while (held && flock(held.get(), LOCK_EX) != 0 && errno == EINTR) continue;
  return held;
}

Status edit_settings(const std::function<Result<std::string>(const SettingsFile&)>& edit) {
  static std::mutex editing;
  const std::lock_guard lock(editing);
  TRY_ASSIGN(const std::string path, settings_path());
  std::error_code ignored;  // writing the file reports it
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  if (std::filesystem::create_directories(folder, ignored)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, ignored);
  }
  const FileDescriptor held = lock_folder(folder);
  TRY_ASSIGN(const SettingsFile file, read_settings(path));
  TRY_ASSIGN(const std::string edited, edit(file));
  return write_file_atomically(path, edited);
}

}  // namespace

Result<std::vector<NamedConfig>> read_configs() {
  const Result<std::string> path = settings_path();
  if (!path) return std::vector<NamedConfig>();
  TRY_ASSIGN(const SettingsFile file, read_settings(*path));
  return configs_in(file);
}

Status save_config(std::string_view name, const Options& base, const Parameters& parameters) {
  return edit_settings(
      [&](const SettingsFile& file) { return with_config(file, name, base, parameters); });
}

Status delete_config(std::string_view name) {
  return edit_settings([&](const SettingsFile& file) { return without_config(file, name); });
}

Status rename_config(std::string_view name, std::string_view new_name) {
  return edit_settings(
      [&](const SettingsFile& file) { return with_config_renamed(file, name, new_name); });
}

}  // namespace profscope
