#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

#include "profile/base/text.h"
#include "server/cli/manual.h"
#include "server/cli/manual_content.h"

namespace profscope {
namespace {

std::vector<ManualEntry> every_flag() {
  std::vector<ManualEntry> flags;
  for (const ManualSection& section : flag_sections()) {
    flags.insert(flags.end(), section.entries.begin(), section.entries.end());
  }
  return flags;
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

// Bash splits "-sort=cum" into three words. Where nothing is offered, it completes file names.
std::string bash_completion() {
  std::vector<std::string> words;
  std::string cases;
  for (const ManualEntry& flag : every_flag()) {
    words.push_back("-" + flag.name);
    if (flag.choices.empty()) continue;
    cases += fmt::format("    -{}) words='{}' ;;\n", flag.name, join(flag.choices, " "));
  }
  return fmt::format(R"(_profscope() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} flag=${{COMP_WORDS[COMP_CWORD-1]}} words=
  [[ $word == = ]] && word=
  [[ $flag == = ]] && flag=${{COMP_WORDS[COMP_CWORD-2]}}
  case ${{flag/#--/-}} in
{}  esac
  [[ $word == -* ]] && word=${{word/#--/-}} words='{}'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _profscope profscope
)",
                     cases, join(words, " "));
}

std::string zsh_completion() {
  std::string script = "#compdef profscope\n_arguments \\\n";
  for (const ManualEntry& flag : every_flag()) {
    std::string spec = fmt::format("*-{}{}[{}]", flag.name, flag.value_name.empty() ? "" : "=",
                                   with_backslashes(flag.help, "[]:\\"));
    if (!flag.value_name.empty()) {
      spec += flag.choices.empty() ? ":value:_files"
                                   : fmt::format(":value:({})", join(flag.choices, " "));
    }
    script += fmt::format("  \"{}\" \\\n", with_backslashes(spec, "\"$`\\"));
  }
  return script + "  '*:source:_files'\n";
}

std::string fish_completion() {
  std::string script;
  for (const ManualEntry& flag : every_flag()) {
    script += fmt::format("complete -c profscope -o {} -d '{}'", flag.name,
                          with_backslashes(flag.help, "'\\"));
    if (!flag.value_name.empty()) {
      script += flag.choices.empty() ? " -r" : fmt::format(" -x -a '{}'", join(flag.choices, " "));
    }
    script += '\n';
  }
  return script;
}

}  // namespace

std::string completion_script(std::string_view shell) {
  if (shell == "zsh") return zsh_completion();
  return shell == "fish" ? fish_completion() : bash_completion();
}

}  // namespace profscope
