#include "server/cli/manual.h"

#include <fmt/core.h>

#include <cctype>

#include "server/cli/manual_content.h"

namespace profscope {
namespace {

struct UsageLine {
  std::string_view arguments;
  std::string_view purpose;
};

constexpr UsageLine kUsageLines[] = {
    {"-http=[HOST]:[PORT] [FLAGS] [BINARY] SOURCE...", "Serve the web UI"},
    {"-REPORT [FLAGS] [BINARY] SOURCE...", "Write one report"},
    {"[FLAGS] [BINARY] SOURCE...", "Start the shell"},
    {"-record -REPORT -- PROGRAM...", "Run a program under a profiler"},
    {"-region=REGION -REPORT -- PROGRAM...", "Measure regions under GDB"},
};

constexpr std::string_view kAboutSources =
    "A SOURCE is a file, - for standard input, a URL or HOST:PORT/PATH. Its format is told from\n"
    "its content, and several are merged. BINARY is the profiled program or its debug file.\n"
    "The formats are pprof, perf, JFR, OpenTelemetry, V8, trace events, speedscope, folded "
    "stacks,\n"
    "pstats, callgrind, massif, heaptrack, jemalloc, goroutine dumps, GHC and saved pages.\n"
    "A store is pyroscope://HOST:PORT or parca://HOST:PORT, with +https before :// for TLS. "
    "Alone,\n"
    "it lists what it holds. For a profile, add ?query=TYPE{LABEL=\"VALUE\"} and any of\n"
    "&from=now-1h &until=2026-01-05T10:00:00Z &by=LABEL &step=1h &tenant=NAME.\n"
    "Flags are written -x=v, --x=v or -x v, before or after the sources.\n";

constexpr std::string_view kAboutExitStatus =
    "The exit status is 2 after an error, 3 when a check such as -max_increase fails, and\n"
    "otherwise 0.\n";

std::string escape_roff(std::string_view text) {
  std::string escaped = "\\&";  // so that a leading dot or quote is no request
  for (const char c : text) {
    if (c == '-') {
      escaped += "\\-";
    } else if (c == '\\') {
      escaped += "\\e";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string roff_section(const ManualSection& section, std::string_view prefix) {
  std::string roff = ".SH ";
  for (const unsigned char c : section.title) roff += static_cast<char>(std::toupper(c));
  for (const ManualEntry& entry : section.entries) {
    roff += fmt::format("\n.TP\n\\fB{}\\fR", escape_roff(std::string(prefix) + entry.name));
    if (!entry.value_name.empty())
      roff += fmt::format("=\\fI{}\\fR", escape_roff(entry.value_name));
    roff += fmt::format("\n{}.", escape_roff(entry.help));
    if (!entry.default_value.empty()) {
      roff += fmt::format("\nThe default is \\fB{}\\fR.", escape_roff(entry.default_value));
    }
  }
  return roff + "\n";
}

}  // namespace

std::string help_text() {
  std::string text = "Usage:\n";
  for (const UsageLine& line : kUsageLines) {
    text += fmt::format("  profscope {:50}{}\n", line.arguments, line.purpose);
  }
  text += fmt::format("\n{}", kAboutSources);
  for (const ManualSection& section : flag_sections()) text += "\n" + format_section(section, "-");
  return fmt::format("{}\n{}\n{}", text, format_section(environment_section(), ""),
                     kAboutExitStatus);
}

std::string man_page(std::string_view version) {
  std::string roff = fmt::format(
      ".TH PROFSCOPE 1 \"\" \"profscope {}\" \"User Commands\"\n.nh\n.ad l\n"
      ".SH NAME\nprofscope \\- view, compare and convert performance profiles\n.SH SYNOPSIS\n",
      version);
  for (const UsageLine& line : kUsageLines) {
    roff +=
        fmt::format(".TP\n\\fBprofscope\\fR {}\n{}.\n", escape_roff(line.arguments), line.purpose);
  }
  roff += ".SH DESCRIPTION\nprofscope takes the flags of pprof and prints the same reports.\n";
  roff += escape_roff(kAboutSources);
  for (const ManualSection& section : flag_sections()) roff += roff_section(section, "-");
  roff += roff_section(environment_section(), "");
  return roff + ".SH EXIT STATUS\n" + escape_roff(kAboutExitStatus);
}

}  // namespace profscope
