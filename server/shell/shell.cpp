#include "server/shell/shell.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/text.h"
#include "profile/host/files.h"
#include "server/cli/console.h"
#include "server/cli/manual_content.h"
#include "server/cli/signals.h"
#include "server/cli/suggest.h"
#include "server/shell/completer.h"
#include "server/shell/greeting.h"
#include "server/shell/line_editor.h"
#include "server/shell/report_command.h"
#include "server/shell/settings.h"

namespace profscope {
namespace {

constexpr std::string_view kShellPrompt = "(pprof) ";  // scripts wait for it

constexpr std::string_view kReportSyntax =
    "After a report may come [N] [FOCUS...] [-IGNORE...] [-cum] [>FILE]: show N entries, keep the\n"
    "samples that match a FOCUS, drop those that match an IGNORE, sort by cumulative value, and\n"
    "write to FILE. For example: top10 -cum parse -runtime\n";

ManualSection shell_section() {
  return {"Shell",
          {
              {"NAME", "VALUE", "Set an option; a switch or a sample type needs only its name"},
              {"output", "FILE", "Write every report to this file"},
              {"o", "", "List the options and their values"},
              {"options", "", "The same as o"},
              {":", "", "Clear focus, ignore, hide, tagfocus and tagignore"},
              {"help", "", "Describe everything, or the command or option that follows"},
              {"quit", "", "Leave; so do exit, q and Ctrl-D"},
          }};
}

std::optional<std::string> read_piped_line() {
  if (!print_output(kShellPrompt) || output_is_closed()) return std::nullopt;
  std::string line;
  int c = 0;
  while ((c = std::getchar()) != EOF && c != '\n') line += static_cast<char>(c);
  if (std::ferror(stdin) != 0 && errno == EINTR) {
    std::clearerr(stdin);
    return "";
  }
  return c == EOF && line.empty() ? std::nullopt : std::optional(line);
}

// For when the profile has used up standard input.
void read_from_terminal() {
  if (isatty(STDOUT_FILENO) == 0) return;
  const FileDescriptor terminal(open("/dev/tty", O_RDWR | O_CLOEXEC));
  if (terminal) dup2(terminal.get(), STDIN_FILENO);
}

class Shell {
 public:
  Shell(const LoadedProfile& loaded, const Invocation& invocation)
      : loaded_(loaded), flags_(invocation.flags), settings_(*loaded.profile, invocation) {}

  Status execute(std::string_view line) {
    const std::vector<std::string_view> words = split_fields(line);
    if (words.empty()) return {};
    if (const size_t equals = line.find('='); equals != std::string_view::npos) {
      const std::string_view name = trim(line.substr(0, equals));
      const std::string_view value = line.substr(equals + 1);
      // `o` prints comments after this mark, and its lines can be pasted back.
      if (settings_.has(name))
        return settings_.set(name, trim(value.substr(0, value.rfind("//:"))));
    }
    const std::string_view first = words[0];
    if (is_report_command(first)) return report(words);
    if (first == "help") return help(words.size() > 1 ? words[1] : "");
    if (first == "o" || first == "options") {
      print_message(settings_.describe());
    } else if (first == ":") {
      settings_.clear_filters();
    } else if (!settings_.has(first)) {
      return unrecognized(first.substr(0, first.find('=')));
    } else if (words.size() > 1) {
      return fail("did you mean: {}={}", first, trim(trim(line).substr(first.size())));
    } else {
      return settings_.set(first, std::nullopt);
    }
    return {};
  }

 private:
  Status report(std::span<const std::string_view> words) const {
    TRY_ASSIGN(ReportJob job, parse_report_command(words, settings_.job()));
    const InterruptScope interrupts;
    job.cancel = &interrupts.rearm();
    TRY_ASSIGN(const std::string failed_check, run_report(job, loaded_, flags_));
    if (!failed_check.empty()) return Error{failed_check};
    return {};
  }

  Status help(std::string_view topic) const {
    std::vector<ManualSection> sections = query_sections();
    sections.push_back(shell_section());
    std::vector<std::string> parts;
    for (ManualSection& section : sections) {
      std::erase_if(section.entries, [&](const ManualEntry& entry) {
        return !topic.empty() && entry.name != topic;
      });
      if (!section.entries.empty()) parts.push_back(format_section(section, ""));
    }
    if (parts.empty()) return unrecognized(topic);
    if (topic.empty() || is_report_command(topic)) parts.emplace_back(kReportSyntax);
    print_message(join(parts, "\n"));
    return {};
  }

  Error unrecognized(std::string_view word) const {
    const std::string hint = did_you_mean(word, shell_words(*loaded_.profile));
    return fail("unrecognized command: {}{}", quote(word), hint.empty() ? "; try help" : hint);
  }

  const LoadedProfile& loaded_;
  const Flags& flags_;
  ShellSettings settings_;
};

}  // namespace

Status run_shell(const LoadedProfile& loaded, const Invocation& invocation) {
  TRY_ASSIGN(const std::string greeting, shell_greeting(*loaded.profile, invocation.options));
  print_message(greeting);
  const auto& sources = invocation.sources;
  if (std::find(sources.begin(), sources.end(), "-") != sources.end()) read_from_terminal();
  std::optional<InterruptScope> interrupts;
  std::optional<LineEditor> editor;
  if (isatty(STDIN_FILENO) != 0) interrupts.emplace();
  if (interrupts && isatty(STDOUT_FILENO) != 0) {
    editor.emplace(std::string(kShellPrompt),
                   [&](std::string_view line) { return complete_line(line, *loaded.profile); });
  }
  Shell shell(loaded, invocation);
  while (const std::optional<std::string> line = editor ? editor->read_line() : read_piped_line()) {
    const std::string_view command = trim(*line);
    if (command == "quit" || command == "exit" || command == "q") break;
    if (const Status done = shell.execute(command); !done) print_message(done.error().message);
  }
  return {};
}

}  // namespace profscope
