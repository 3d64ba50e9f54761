// What a user types or saves. It is only parsed: no report is run, and no file is written.
#include <algorithm>
#include <string>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/text/lines.h"
#include "server/cli/command_line.h"
#include "server/shell/completer.h"
#include "server/shell/report_command.h"
#include "server/shell/settings.h"
#include "server/workspace/settings_file.h"
#include "tests/fuzz/specimen.h"
#include "tests/fuzz/targets.h"

namespace profscope {
namespace {

// So a link or a saved configuration means what the command did.
Status check_options_read_back(const Options& options) {
  const std::string query = to_parameters(options).encode();
  TRY_ASSIGN(const Parameters parameters, Parameters::parse(query));
  TRY(with_parameters({}, parameters));
  return {};
}

Status parse_as_arguments(std::string_view line) {
  // The first source is opened, to see whether it is a binary. So the input must not choose it.
  std::vector<std::string> arguments = {"/no/such/profile"};
  for (const std::string_view word : split(line, ' ')) arguments.emplace_back(word);
  const Result<CommandLine> parsed = parse_command_line(arguments);
  if (!parsed) return {};
  const Options& options = parsed->invocation.options;
  (void)check_job(
      {.kind = parsed->report, .argument = parsed->report_argument, .options = options});
  return check_options_read_back(options);
}

void parse_as_shell_line(std::string_view line, ShellSettings& settings) {
  const size_t equals = line.find('=');
  const std::vector<std::string_view> words = split_fields(line);
  if (const std::string_view name = trim(line.substr(0, equals)); settings.has(name)) {
    std::optional<std::string_view> value;
    if (equals != std::string_view::npos) value = trim(line.substr(equals + 1));
    if (settings.set(name, value)) settings.describe();
  } else if (!words.empty() && is_report_command(words[0])) {
    if (const auto job = parse_report_command(words, settings.job())) (void)check_job(*job);
  }
}

}  // namespace

// A command line begins with a flag. Anything else is the lines of a shell.
Status fuzz_commands(std::string_view bytes, std::optional<size_t>) {
  if (bytes.starts_with('-')) return parse_as_arguments(bytes);
  constexpr int kMostLines = 4;
  ShellSettings settings(specimen_profile(), {});
  std::string_view line;
  for (int count = 0; count < kMostLines && !bytes.empty(); ++count) {
    line = take_line(bytes);
    parse_as_shell_line(line, settings);
  }
  if (!line.ends_with(complete_line(line, specimen_profile()).word)) {
    return fail("Tab would replace what was not typed");
  }
  return check_options_read_back(settings.job().options);
}

Status fuzz_settings(std::string_view bytes, std::optional<size_t>) {
  SettingsFile file{"settings.json", std::string(bytes)};
  const Result<std::vector<NamedConfig>> before = configs_in(file);
  if (!before || before->empty()) return {};

  const NamedConfig& first = before->front();
  const Result<Parameters> parameters = Parameters::parse(first.query);
  if (!parameters) return {};
  const Result<std::string> saved = with_config(file, first.name, {}, *parameters);
  if (!saved) return {};
  file.text = *saved;
  TRY_ASSIGN(file.text, without_config(file, first.name));
  TRY_ASSIGN(const std::vector<NamedConfig> after, configs_in(file));
  const auto is_same = [](const NamedConfig& left, const NamedConfig& right) {
    return left.name == right.name && left.query == right.query;
  };
  if (std::equal(before->begin() + 1, before->end(), after.begin(), after.end(), is_same))
    return {};
  return fail("editing one configuration changed another");
}

}  // namespace profscope
