#include "server/cli/command_line.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <system_error>
#include <utility>
#include <variant>

#include "profile/base/parameters.h"
#include "profile/base/text.h"
#include "profile/formats/readers.h"
#include "profile/host/files.h"
#include "server/cli/shortcuts.h"
#include "server/cli/suggest.h"
#include "server/load/demo.h"
#include "server/load/naming.h"
#include "server/stores/push.h"
#include "server/stores/store_url.h"

namespace profscope {
namespace {

// ELF, Mach-O (thin, fat, or a .dSYM bundle) or PE.
bool is_object_file(const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) return contains(path, ".dSYM");
  if (!std::filesystem::is_regular_file(path, error)) return false;
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 4> bytes{};
  if (!file || read(file.get(), bytes.data(), bytes.size()) != 4) return false;
  const std::string_view magic(bytes.data(), bytes.size());
  return magic == "\177ELF" || magic == "\xCF\xFA\xED\xFE" || magic == "\xCE\xFA\xED\xFE" ||
         magic == "\xCA\xFE\xBA\xBE" || magic.starts_with("MZ\x90") || magic.starts_with("MZx") ||
         magic.starts_with("MZP");
}

Result<bool> switch_value(std::string_view name, std::optional<std::string_view> value) {
  if (!value) return true;
  if (const std::optional<bool> on = parse_bool(*value)) return *on;
  return fail("-{}: {} is not true or false", name, quote(*value));
}

class FlagReader {
 public:
  FlagReader(std::span<const std::string> arguments, CommandLine& line)
      : rest_(arguments), line_(line), options_(option_table(line.invocation.options)) {
    for (const auto& table : {flag_table(line.invocation.flags), about_table(line.about)}) {
      options_.insert(options_.end(), table.begin(), table.end());
    }
  }

  Status read_all() {
    Invocation& invocation = line_.invocation;
    while (!rest_.empty()) {
      const std::string& argument = take();
      if (argument == "--") break;
      if (argument.size() > 1 && argument[0] == '-') {
        TRY(read_flag(argument));
      } else {
        invocation.sources.push_back(argument);
      }
    }
    invocation.sources.insert(invocation.sources.end(), rest_.begin(), rest_.end());
    TRY(apply_shortcuts());
    return choose_report();
  }

 private:
  const std::string& take() { return std::exchange(rest_, rest_.subspan(1)).front(); }

  Status read_flag(std::string_view name) {
    name.remove_prefix(name.starts_with("--") ? 2 : 1);
    std::optional<std::string_view> value;
    if (const size_t equals = name.find('='); equals != std::string_view::npos) {
      value = name.substr(equals + 1);
      name = name.substr(0, equals);
    }
    if (name == "h") name = "help";

    const ReportKind* report = find_report(name);
    const Option* option = find_option(options_, name);
    const Shortcut* shortcut = find_shortcut(name);
    if (report == nullptr && option == nullptr && shortcut == nullptr) return unknown_flag(name);
    const bool takes_value = report != nullptr ? report->has(ReportKind::kTakesPattern)
                                               : option != nullptr && !option->is_switch();
    if (takes_value && !value) {
      if (rest_.empty()) return fail("-{} needs a value", name);
      value = take();
    }

    if (report == nullptr && option != nullptr) return option->set(value.value_or("true"));
    TRY_ASSIGN(const bool on, takes_value ? !value->empty() : switch_value(name, value));
    if (report != nullptr) {
      reports_.erase(name);
      if (on) reports_.emplace(name, takes_value ? *value : "");
    } else {
      shortcuts_.erase(shortcut);
      if (on) shortcuts_.insert(shortcut);
    }
    return {};
  }

  Error unknown_flag(std::string_view name) const {
    std::vector<std::string> names;
    for (const ReportKind& kind : report_table()) names.emplace_back(kind.name);
    for (const Option& option : options_) names.emplace_back(option.flag);
    for (const Shortcut& shortcut : kShortcuts) names.emplace_back(shortcut.name);
    const std::string hint = did_you_mean(name, names, "-");
    return fail("unknown flag -{}{}", name, hint.empty() ? "; -help lists the flags" : hint);
  }

  Status apply_shortcuts() {
    Options& options = line_.invocation.options;
    std::map<std::string_view, std::string_view> set_by;
    for (const Shortcut* shortcut : shortcuts_) {
      options.mean |= shortcut->sets_mean;
      if (shortcut->option == "sample_index" && !options.sample_index.empty()) {
        line_.warnings.push_back(
            fmt::format("Multiple value selections, ignoring -{}", shortcut->name));
        continue;
      }
      if (const auto [earlier, is_first] = set_by.emplace(shortcut->option, shortcut->name);
          !is_first) {
        return fail("-{} and -{} cannot both be given", earlier->second, shortcut->name);
      }
      TRY(find_option(options_, shortcut->option)->set(shortcut->value));
    }
    return {};
  }

  Status choose_report() {
    if (reports_.contains("spans")) line_.invocation.options.chart = reports_.erase("chart") > 0;
    if (reports_.contains("trend")) {
      Flags& flags = line_.invocation.flags;
      flags.runs = true;
      for (const std::string& source : line_.invocation.sources) TRY(check_store_history(source));
      // The web UI opens a history on its trend.
      if (!flags.http.empty() || reports_.contains("html")) reports_.erase("trend");
    }
    if (reports_.size() > 1) {
      return fail("-{} and -{} cannot both be given: choose one report", reports_.begin()->first,
                  reports_.rbegin()->first);
    }
    for (const auto& [name, argument] : reports_) {
      line_.report = find_report(name);
      line_.report_argument = argument;
    }
    return {};
  }

  std::span<const std::string> rest_;
  CommandLine& line_;
  std::vector<Option> options_;
  std::map<std::string_view, std::string_view> reports_;
  std::set<const Shortcut*> shortcuts_;  // in the order of their table
};

Status check_record_flags(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  if (flags.gdb || !flags.region.empty() || flags.demo || flags.follow || !flags.every.empty()) {
    return fail("-record cannot be given with -gdb, -region, -demo, -follow or -every");
  }
  if (invocation.program.empty() == (flags.pid != 0)) return {};
  return fail("-record needs either a command or a process: -- PROGRAM ARGUMENTS, or -pid=N");
}

Status assign_sources(CommandLine& line) {
  Invocation& invocation = line.invocation;
  Flags& flags = invocation.flags;
  std::vector<std::string>& sources = invocation.sources;
  if (flags.record) {
    invocation.program = std::exchange(sources, {});
    return check_record_flags(invocation);
  }
  if (flags.pid != 0 || !flags.recorder.empty()) return fail("-pid and -recorder need -record");
  if (flags.gdb || !flags.region.empty()) {
    invocation.program = std::exchange(sources, {});
    if (flags.gdb || !invocation.program.empty()) return {};
    return fail("-region needs a program to run: -region=NAME -- PROGRAM ARGUMENTS");
  }
  if (flags.demo) {
    if (!sources.empty()) return fail("-demo takes no source");
    sources.emplace_back(kDemoSource);
  }
  if (sources.size() > 1 && is_object_file(sources[0])) {
    flags.symbols.binary = sources[0];
    sources.erase(sources.begin());
  }
  if (sources.empty() && !line.report_argument.empty()) {
    return fail("no profile source specified: -{} took {} as its pattern", line.report->name,
                quote(line.report_argument));
  }
  if (sources.empty() && flags.http.empty()) {
    return fail("no profile source specified; try -help, or -demo");
  }
  return {};
}

// Chooses among a report, the web UI and the shell where the flags only imply one.
Status choose_mode(CommandLine& line) {
  Flags& flags = line.invocation.flags;
  const Options& options = line.invocation.options;
  if (!flags.push.empty()) {
    const bool does_more = line.report != nullptr || !flags.http.empty() || !flags.every.empty() ||
                           !options.max_increase.empty();
    if (does_more) return fail("-push does not go with a report, a check, -http or -every");
    flags.strict = true;  // what is stored cannot be taken back
    return check_push_url(flags.push);
  }
  if (line.report == nullptr && flags.http.empty()) {
    if (!options.max_increase.empty()) {
      line.report = find_report("compare");
    } else if (options.csv || options.json || options.markdown) {
      line.report = find_report("top");
    } else if (flags.demo || flags.follow || !flags.every.empty()) {
      flags.http = "localhost:";
    }
  }
  if (line.report == nullptr) return {};
  if (!flags.http.empty()) return fail("-http and -{} cannot both be given", line.report->name);
  if (!flags.every.empty()) {
    return fail("-every never ends, so it cannot feed -{}; use -http, or -snapshots on saved files",
                line.report->name);
  }
  return {};
}

Status check_run_flags(Invocation& invocation) {
  Flags& flags = invocation.flags;
  const Options& options = invocation.options;
  if (flags.operations < 0 || flags.base_operations < 0) {
    return fail("a count of operations cannot be negative");
  }
  if (flags.base_operations > 0 && (flags.operations == 0 || flags.diff_base.empty())) {
    return fail("-base_operations needs -operations and -diff_base");
  }
  if (options.fail_inconclusive && options.max_increase.empty()) {
    return fail("-fail_inconclusive needs -max_increase");
  }
  flags.runs |= flags.operations > 0 || !options.compare_runs.empty();
  if (flags.runs && !flags.base.empty()) return fail("-runs compares with -diff_base, not -base");
  if (flags.runs && (flags.follow || flags.snapshots || !flags.every.empty())) {
    return fail("-runs does not go with -follow, -every or -snapshots");
  }
  return {};
}

Status check_flags(Invocation& invocation) {
  Flags& flags = invocation.flags;
  std::erase(flags.base, "");
  std::erase(flags.diff_base, "");
  if (!flags.base.empty() && !flags.diff_base.empty()) {
    return fail("-base and -diff_base cannot both be given");
  }
  TRY(check_run_flags(invocation));
  const bool has_own_base =
      invocation.options.compare_range || !invocation.options.base_census.empty() || flags.runs;
  if (invocation.options.normalize && !has_own_base && flags.base.empty() &&
      flags.diff_base.empty()) {
    return fail("-normalize needs a base profile: give -diff_base or -base");
  }
  // A gate must not pass because a source was left out of the total.
  flags.strict |= !invocation.options.max_increase.empty();
  if (flags.no_browser && flags.http.empty()) return fail("-no_browser needs -http");
  if (flags.tls_cert.empty() != flags.tls_key.empty()) {
    return fail("-tls_cert and -tls_key must be given together");
  }
  for (const Option& option : flag_table(flags)) {
    int64_t* const* number = std::get_if<int64_t*>(&option.field);
    const bool is_count = option.flag.starts_with("max_") || option.flag.starts_with("window");
    if (number != nullptr && is_count && **number < 0) {
      return fail("-{} cannot be negative", option.flag);
    }
  }
  TRY(check_format_name(flags.format));
  TRY(parse_symbolize_mode(flags.symbolize));
  return {};
}

}  // namespace

std::vector<Option> about_table(About& about) {
  return {
      {"help", "", &about.help, "", "Print this list"},
      {"version", "", &about.version, "", "Print the version"},
      {"man", "", &about.man, "", "Print the manual page, as roff"},
      {"completion", "", &about.completion, "bash|zsh|fish", "Print a shell's completion script"},
  };
}

Result<CommandLine> parse_command_line(std::span<const std::string> arguments) {
  CommandLine line;
  const Flags& flags = line.invocation.flags;
  TRY(FlagReader(arguments, line).read_all());
  const About& about = line.about;
  if (about.help || about.version || about.man || !about.completion.empty() || flags.gdb_script) {
    return line;
  }
  TRY(assign_sources(line));
  TRY(choose_mode(line));
  TRY(check_flags(line.invocation));
  return line;
}

}  // namespace profscope
