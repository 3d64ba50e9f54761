#include "server/workspace/configs.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <mutex>
#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>
#include <variant>

#include "profile/base/text.h"
#include "profile/host/files.h"

namespace profscope {
namespace {

using Settings = nlohmann::ordered_json;

constexpr int64_t kMaxSettingsSize = 16 << 20;
constexpr int kMaxSettingsDepth = 32;

// pprof has no repeated filters and fewer options, so the whole query goes under a key of our own,
// which pprof ignores.
constexpr const char* kOwnSettingsKey = "profscope";
constexpr int kOwnSettingsVersion = 1;

// What pprof saves. Each key is the name of a flag.
constexpr auto kPprofSettings =
    std::to_array<std::string_view>({"call_tree",     "relative_percentages",
                                     "unit",          "compact_labels",
                                     "intel_syntax",  "mean",
                                     "normalize",     "sort",
                                     "tagroot",       "tagleaf",
                                     "drop_negative", "nodecount",
                                     "nodefraction",  "edgefraction",
                                     "trim",          "focus",
                                     "ignore",        "prune_from",
                                     "hide",          "show",
                                     "show_from",     "tagfocus",
                                     "tagignore",     "tagshow",
                                     "taghide",       "noinlines",
                                     "showcolumns",   "granularity"});

Result<std::string> settings_path() {
  const std::string folder = environment_variable("XDG_CONFIG_HOME");
  if (!folder.empty()) return folder + "/pprof/settings.json";
  const std::string home = environment_variable("HOME");
  if (home.empty()) return fail("configurations need HOME or XDG_CONFIG_HOME to be set");
  return home + "/.config/pprof/settings.json";
}

// An object whose "configs" is an array of objects, each with a name.
Result<Settings> read_settings(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return Settings{{"configs", Settings::array()}};
  TRY_ASSIGN(const std::string text, read_file(path, kMaxSettingsSize));
  bool is_too_deep = false;
  Settings settings;
  try {
    settings = Settings::parse(text, [&](int depth, Settings::parse_event_t, Settings&) {
      is_too_deep = is_too_deep || depth > kMaxSettingsDepth;
      return !is_too_deep;
    });
  } catch (const Settings::exception& exception) {
    return fail("{}: {}", path, exception.what());
  }
  if (is_too_deep || !settings.is_object()) return fail("{}: not a settings file", path);
  Settings& configs = settings["configs"];
  if (configs.is_null()) configs = Settings::array();
  const auto is_named = [](const Settings& config) {
    return config.contains("name") && config["name"].is_string();
  };
  if (!configs.is_array() || !std::all_of(configs.begin(), configs.end(), is_named)) {
    return fail("{}: \"configs\" is not a list of named configurations", path);
  }
  return settings;
}

Status edit_configs(const std::function<Status(Settings& configs)>& edit) {
  static std::mutex editing;
  const std::lock_guard lock(editing);
  TRY_ASSIGN(const std::string path, settings_path());
  TRY_ASSIGN(Settings settings, read_settings(path));
  TRY(edit(settings["configs"]));
  std::error_code ignored;  // writing the file reports it
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  if (std::filesystem::create_directories(folder, ignored)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, ignored);
  }
  return write_file_atomically(path,
                               settings.dump(2, ' ', false, Settings::error_handler_t::replace));
}

Settings::iterator find_config(Settings& configs, std::string_view name) {
  return std::find_if(configs.begin(), configs.end(), [&](const Settings& config) {
    return config["name"].get<std::string>() == name;
  });
}

std::string query_of_config(const Settings& config) {
  const Settings own = config.value(kOwnSettingsKey, Settings());
  if (own.contains("query") && own["query"].is_string() &&
      own.value("version", Settings()) == kOwnSettingsVersion) {
    return own["query"];
  }
  // pprof leaves zeros out of the file, even where the default is not zero.
  Options options{.nodecount = 0, .nodefraction = 0, .edgefraction = 0, .trim = false};
  const std::vector<Option> table = option_table(options);
  for (const std::string_view flag : kPprofSettings) {
    const auto value = config.find(flag);
    if (value == config.end()) continue;
    // A value that no flag takes leaves the default, so the rest of the configuration still works.
    std::ignore = find_option(table, flag)
                      ->set(value->is_string() ? value->get<std::string>() : value->dump());
  }
  return to_parameters(options).encode();
}

struct SettingOfField {
  Settings operator()(const Filter* filter) const {
    return filter->empty() ? "" : filter->expressions.front();
  }
  Settings operator()(const auto* field) const { return *field; }
};

}  // namespace

Result<std::vector<NamedConfig>> read_configs() {
  const Result<std::string> path = settings_path();
  std::vector<NamedConfig> configs;
  if (!path) return configs;
  TRY_ASSIGN(const Settings settings, read_settings(*path));
  for (const Settings& config : settings["configs"]) {
    configs.push_back({config["name"], query_of_config(config)});
  }
  return configs;
}

Status save_config(std::string_view name, const Options& base, const Parameters& parameters) {
  if (name.empty()) return fail("a configuration needs a name: config=NAME");
  TRY_ASSIGN(Options options, with_parameters(base, parameters));
  const std::vector<Option> table = option_table(options);

  Settings config = {{"name", name}};
  for (const std::string_view flag : kPprofSettings) {
    Settings value = std::visit(SettingOfField(), find_option(table, flag)->field);
    // NOLINTNEXTLINE(readability-container-size-empty): no JSON string is empty().
    if (value != "" && value != false && value != 0) config[flag] = std::move(value);
  }
  Parameters query = to_parameters(options);
  for (const auto& entry : parameters.entries) {
    const auto sets = [&](const Option& option) { return option.parameter == entry.first; };
    if (std::ranges::none_of(table, sets)) query.entries.push_back(entry);  // a view's own
  }
  config[kOwnSettingsKey] = {{"version", kOwnSettingsVersion}, {"query", query.encode()}};

  return edit_configs([&](Settings& configs) -> Status {
    const auto old = find_config(configs, name);
    (old == configs.end() ? configs.emplace_back() : *old) = config;
    return {};
  });
}

Status delete_config(std::string_view name) {
  return edit_configs([&](Settings& configs) -> Status {
    const auto old = find_config(configs, name);
    if (old == configs.end()) return fail("no configuration is named {}", quote(name));
    configs.erase(old);
    return {};
  });
}

}  // namespace profscope
