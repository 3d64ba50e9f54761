#include "server/workspace/settings_file.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>
#include <variant>

#include "profile/base/text.h"

namespace profscope {
namespace {

using Settings = nlohmann::ordered_json;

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

// An object whose "configs" is an array of objects, each with a name.
Result<Settings> parse_settings(const SettingsFile& file) {
  const std::string& path = file.path;
  bool is_too_deep = false;
  Settings settings;
  try {
    settings = Settings::parse(file.text, [&](int depth, Settings::parse_event_t, Settings&) {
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

std::string text_of_settings(const Settings& settings) {
  return settings.dump(2, ' ', false, Settings::error_handler_t::replace);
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
    // pprof would refuse an exact filter.
    return filter->empty() || filter->expressions.front().starts_with('?')
               ? ""
               : filter->expressions.front();
  }
  Settings operator()(const auto* field) const { return *field; }
};

}  // namespace

Result<std::vector<NamedConfig>> configs_in(const SettingsFile& file) {
  TRY_ASSIGN(const Settings settings, parse_settings(file));
  std::vector<NamedConfig> configs;
  for (const Settings& config : settings["configs"]) {
    configs.push_back({config["name"], query_of_config(config)});
  }
  return configs;
}

Result<std::string> with_config(const SettingsFile& file, std::string_view name,
                                const Options& base, const Parameters& parameters) {
  if (trim(name).empty()) return fail("a configuration needs a name: config=NAME");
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

  TRY_ASSIGN(Settings settings, parse_settings(file));
  Settings& configs = settings["configs"];
  const auto old = find_config(configs, name);
  (old == configs.end() ? configs.emplace_back() : *old) = std::move(config);
  return text_of_settings(settings);
}

Result<std::string> without_config(const SettingsFile& file, std::string_view name) {
  TRY_ASSIGN(Settings settings, parse_settings(file));
  Settings& configs = settings["configs"];
  const auto old = find_config(configs, name);
  if (old == configs.end()) return fail("no configuration is named {}", quote(name));
  configs.erase(old);
  return text_of_settings(settings);
}

Result<std::string> with_config_renamed(const SettingsFile& file, std::string_view name,
                                        std::string_view new_name) {
  if (trim(new_name).empty()) return fail("a configuration needs a name: to=NAME");
  TRY_ASSIGN(Settings settings, parse_settings(file));
  Settings& configs = settings["configs"];
  const auto config = find_config(configs, name);
  if (config == configs.end()) return fail("no configuration is named {}", quote(name));
  if (new_name != name && find_config(configs, new_name) != configs.end()) {
    return fail("there is already a configuration named {}", quote(new_name));
  }
  (*config)["name"] = new_name;
  return text_of_settings(settings);
}

}  // namespace profscope
