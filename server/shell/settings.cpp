#include "server/shell/settings.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "profile/base/parameters.h"
#include "profile/base/text.h"
#include "profile/query/select/selection.h"
#include "server/cli/shortcuts.h"

namespace profscope {
namespace {

std::vector<Option> settings_table(ReportJob& job) {
  std::vector<Option> table = option_table(job.options);
  table.push_back({"output", "", &job.output, "FILE", ""});
  return table;
}

}  // namespace

ShellSettings::ShellSettings(const Profile& profile, const Invocation& invocation)
    : profile_(profile),
      job_{.options = invocation.options, .output = invocation.flags.output, .in_shell = true} {
  job_.options.compact_labels = true;
}

bool ShellSettings::has(std::string_view name) const {
  ReportJob scratch;
  return find_option(settings_table(scratch), name) != nullptr || find_shortcut(name) != nullptr ||
         choose_sample_type(scratch.options, name);
}

Status ShellSettings::set(std::string_view name, std::optional<std::string_view> value) {
  ReportJob changed = job_;
  TRY(set_in(changed, name, value));
  TRY(check_job(changed));
  if (std::string& chosen = changed.options.sample_index; chosen != job_.options.sample_index) {
    TRY(find_sample_type(profile_, chosen));
  }
  job_ = std::move(changed);
  return {};
}

Status ShellSettings::set_in(ReportJob& job, std::string_view name,
                             std::optional<std::string_view> value) const {
  const std::vector<Option> table = settings_table(job);
  const std::string_view text = value.value_or("");
  if (const Option* option = find_option(table, name)) {
    if (option->is_switch()) return option->set(text.empty() ? "true" : text);
    if (value) return option->set(text);
    return fail("{0} needs a value: {0}=<val>  {1}", name, choices_of(*option));
  }
  if (!text.empty() && parse_bool(text) != true) {
    return fail("{} is a choice, not a switch: choose another in its place", name);
  }
  if (choose_sample_type(job.options, name)) return {};
  const Shortcut& shortcut = *find_shortcut(name);
  job.options.mean |= shortcut.sets_mean;
  return find_option(table, shortcut.option)->set(shortcut.value);
}

bool ShellSettings::choose_sample_type(Options& options, std::string_view name) const {
  for (const SampleType& type : profile_.sample_types) {
    const bool is_mean = name == "mean_" + type.type;
    const bool is_total = name == "total_" + type.type;
    if (name.empty() || (name != type.type && !is_mean && !is_total)) continue;
    options.sample_index = type.type;
    if (is_mean || is_total) options.mean = is_mean;
    return true;
  }
  return false;
}

void ShellSettings::clear_filters() {
  Options& options = job_.options;
  options.focus = options.ignore = options.hide = options.tagfocus = options.tagignore = {};
}

std::string ShellSettings::choices_of(const Option& option) const {
  std::vector<std::string> choices;
  for (const std::string_view choice : option.choices()) choices.emplace_back(choice);
  if (option.flag == "sample_index") {
    choices.clear();
    for (const SampleType& type : profile_.sample_types) choices.push_back(type.type);
  }
  return choices.empty() ? "" : fmt::format("//: [{}]", join(choices, " | "));
}

std::string ShellSettings::describe() const {
  ReportJob shown = job_;
  if (const Result<size_t> index = find_sample_type(profile_, shown.options.sample_index)) {
    shown.options.sample_index = profile_.sample_types[*index].type;
  }
  std::vector<std::string> lines;
  for (const Option& option : settings_table(shown)) {
    std::string value = option.value();
    if (value.empty()) value = option.choices().empty() ? "\"\"" : "(default)";
    const std::string line =
        fmt::format("{:25} = {:20} {}", option.flag, value, choices_of(option));
    lines.push_back(fmt::format("  {}", trim(line)));
  }
  std::sort(lines.begin(), lines.end());
  return join(lines, "\n");
}

}  // namespace profscope
