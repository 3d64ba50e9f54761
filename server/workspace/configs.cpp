#include "server/workspace/configs.h"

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

Status edit_settings(const std::function<Result<std::string>(const SettingsFile&)>& edit) {
  static std::mutex editing;
  const std::lock_guard lock(editing);
  TRY_ASSIGN(const std::string path, settings_path());
  TRY_ASSIGN(const SettingsFile file, read_settings(path));
  TRY_ASSIGN(const std::string edited, edit(file));
  std::error_code ignored;  // writing the file reports it
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  if (std::filesystem::create_directories(folder, ignored)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, ignored);
  }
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

}  // namespace profscope
