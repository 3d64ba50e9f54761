#include "server/cli/manual_content.h"

#include <algorithm>
#include <span>
#include <utility>

#include "profile/base/text.h"
#include "server/cli/command_line.h"
#include "server/cli/report_table.h"
#include "server/cli/shortcuts.h"
#include "server/flags.h"

namespace profscope {
namespace {

ManualSection section_of_options(std::string_view title, std::span<const Option> options) {
  ManualSection section{title, {}};
  for (const Option& option : options) {
    if (find_report(option.flag) != nullptr) continue;
    ManualEntry entry{std::string(option.flag), std::string(option.value_name),
                      std::string(option.help), option.value()};
    if (option.is_switch()) entry.value_name.clear();
    if (!option.is_switch() && entry.value_name.empty()) entry.value_name = "VALUE";
    for (const std::string_view unset : {"false", "0", "-1"}) {
      if (entry.default_value == unset) entry.default_value.clear();
    }
    for (const std::string_view choice : option.choices()) entry.choices.emplace_back(choice);
    section.entries.push_back(std::move(entry));
  }
  return section;
}

}  // namespace

std::vector<ManualSection> query_sections() {
  ManualSection reports{"Reports", {}};
  for (const ReportKind& kind : report_table()) {
    reports.entries.push_back({std::string(kind.name),
                               kind.has(ReportKind::kTakesPattern) ? "REGEX" : "",
                               std::string(kind.help)});
  }
  ManualSection shortcuts{"Shortcuts", {}};
  for (const Shortcut& shortcut : kShortcuts) {
    shortcuts.entries.push_back({std::string(shortcut.name), "",
                                 fmt::format("The same as {}={}{}", shortcut.option, shortcut.value,
                                             shortcut.sets_mean ? " with mean" : "")});
  }
  Options defaults;
  return {reports, section_of_options("Options", option_table(defaults)), shortcuts};
}

std::vector<ManualSection> flag_sections() {
  std::vector<ManualSection> sections = query_sections();
  Flags defaults;
  for (const FlagGroup& group : flag_groups(defaults)) {
    sections.push_back(section_of_options(group.title, group.rows));
  }
  About about;
  sections.push_back(section_of_options("About", about_table(about)));
  return sections;
}

ManualSection environment_section() {
  return {
      "Environment",
      {
          {"PPROF_TMPDIR", "", "Where fetched profiles and recordings are saved", "$HOME/pprof"},
          {"PPROF_BINARY_PATH", "", "Where to seek binaries", "$HOME/pprof/binaries"},
          {"PPROF_TOOLS", "", "The default of -tools"},
          {"PROFSCOPE_TOOL_TIMEOUT", "", "How long a symbolizer may stay silent, such as 5m"},
          {"DEBUGINFOD_URLS", "", "Servers to ask for debug files and sources"},
          {"BROWSER", "", "The command that opens the web UI, -web and -weblist"},
          {"HTTP_PROXY", "", "The proxy for http URLs"},
          {"HTTPS_PROXY", "", "The proxy for https URLs"},
          {"NO_PROXY", "", "Hosts, domains and networks to reach directly, besides loopback"},
          {"XDG_STATE_HOME", "", "The shell's history is profscope/history in this folder",
           "$HOME/.local/state"},
      }};
}

std::string format_section(const ManualSection& section, std::string_view prefix) {
  constexpr size_t kHelpColumn = 28;
  constexpr size_t kLineWidth = 100;
  std::string text = fmt::format("{}:\n", section.title);
  for (const ManualEntry& entry : section.entries) {
    std::string line = fmt::format("  {}{}", prefix, entry.name);
    if (!entry.value_name.empty()) {
      const bool is_command = prefix.empty() && find_report(entry.name) != nullptr;
      line += (is_command ? " " : "=") + entry.value_name;
    }
    std::string help = entry.help;
    if (!entry.default_value.empty()) help += fmt::format(" (default: {})", entry.default_value);
    if (line.size() >= kHelpColumn) text += std::exchange(line, "") + "\n";
    for (const std::string_view word : split_fields(help)) {
      if (line.size() + word.size() >= kLineWidth) text += std::exchange(line, "") + "\n";
      line.resize(std::max(line.size(), kHelpColumn) + 1, ' ');
      line += word;
    }
    text += line + "\n";
  }
  return text;
}

}  // namespace profscope
