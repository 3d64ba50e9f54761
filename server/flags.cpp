#include "server/flags.h"

#include <vector>

namespace profscope {

std::vector<Option> flag_table(Flags& flags) {
  std::vector<Option> table;
  for (const FlagGroup& group : flag_groups(flags)) {
    table.insert(table.end(), group.rows.begin(), group.rows.end());
  }
  return table;
}

// clang-format off
std::vector<FlagGroup> flag_groups(Flags& flags) {
  SymbolOptions& symbols = flags.symbols;
  Limits& limits = flags.limits;
  return {
    {"Output", {
      {"output", "", &flags.output, "FILE", "Write the report to this file"},
      {"no_source", "", &flags.no_source, "", "Leave source text out of a saved page"},
      {"push", "", &flags.push, "URL", "Send the profile to a Pyroscope or a Parca"},
    }},
    {"Loading", {
      {"base", "", &flags.base, "SOURCE", "Subtract this profile"},
      {"diff_base", "", &flags.diff_base, "SOURCE", "Compare with this profile"},
      {"runs", "", &flags.runs, "", "Take each source as one run of the same work, and average them"},
      {"operations", "", &flags.operations, "N", "How much work each run did; values are then per operation"},
      {"base_operations", "", &flags.base_operations, "N", "The same for the base, if it differs"},
      {"add_comment", "", &flags.add_comment, "TEXT", "Add a comment to the profile"},
      {"buildid", "", &flags.buildid, "ID", "The main binary's build ID, if the profile has none"},
      {"all_frames", "", &flags.all_frames, "", "Ignore the profile's drop_frames and keep_frames"},
      {"format", "", &flags.format, "NAME", "Read the sources as this format, such as folded"},
      {"strict", "", &flags.strict, "", "Fail on a line or source that would be skipped"},
      {"time_label", "", &flags.time_label, "KEY[:UNIT]", "The label that holds a sample's time"},
      {"span_start", "", &flags.span_start, "PREFIX", "How an eventlog message starts a span"},
      {"span_stop", "", &flags.span_stop, "PREFIX", "How an eventlog message stops a span"},
      {"demo", "", &flags.demo, "", "Open a built-in profile, with its source"},
    }},
    {"Symbols and sources", {
      {"symbolize", "", &flags.symbolize, "MODE[:MODE]",
       "none, local, fastlocal, remote, force, or demangle=none|full|templates|default"},
      {"tools", "", &symbols.tools, "PATHS", "Where to seek llvm-symbolizer, nm and objdump"},
      {"debug_dirs", "", &symbols.debug_dirs, "FOLDERS", "Where to seek debug files"},
      {"debug_file", "", &symbols.debug_files, "FILE",
       "A binary or debug file for whichever mapping has its build ID"},
      {"sysroot", "", &symbols.sysroot, "FOLDER", "The root of the profiled machine's files"},
      {"kallsyms", "", &symbols.kallsyms, "FILE", "A copy of /proc/kallsyms, for kernel frames"},
      {"ignore_build_id", "", &symbols.ignore_build_id, "",
       "Use a binary even if its build ID does not match"},
      {"source_map", "", &flags.source_map, "FROM=TO", "Seek the source files of FROM under TO"},
      {"base_revision", "", &flags.base_revision, "REV",
       "The git revision that -diff_base was built from, to align its lines with today's"},
    }},
    {"Fetching", {
      {"seconds", "", &flags.seconds, "N", "How long the server, or -record, should profile"},
      {"timeout", "", &flags.timeout, "SECONDS",
       "When to give up; by default, well after the profile's duration"},
      {"tls_cert", "", &flags.tls_cert, "FILE", "The client's certificate"},
      {"tls_key", "", &flags.tls_key, "FILE", "The client's private key"},
      {"tls_ca", "", &flags.tls_ca, "FILE", "The authorities to trust, in place of the system's"},
      {"header", "", &flags.header, "'NAME: VALUE'", "Send this header"},
      {"unix_socket", "", &flags.unix_socket, "PATH", "Connect through this socket"},
    }},
    {"Web UI", {
      {"http", "", &flags.http, "[HOST]:[PORT]", "Serve the web UI; localhost and any free port if omitted"},
      {"no_browser", "", &flags.no_browser, "", "Do not open a browser"},
      {"allow_host", "", &flags.allow_host, "NAME", "Accept this Host header, as from a proxy"},
      {"allow_remote_changes", "", &flags.allow_remote_changes, "",
       "Allow fetches, uploads and other changes when listening beyond loopback"},
    }},
    {"Heaps over time", {
      {"follow", "", &flags.follow, "", "Watch a growing .hp file or eventlog"},
      {"every", "", &flags.every, "DURATION", "Fetch the source again at this interval"},
      {"snapshots", "", &flags.snapshots, "", "Read each source as one instant of a series"},
      {"window", "", &flags.window, "N", "Keep only the last N censuses"},
      {"window_seconds", "", &flags.window_seconds, "N", "Follow only the last N seconds of an eventlog with no censuses"},
    }},
    {"Recording", {
      {"record", "", &flags.record, "", "Run the command after -- under a profiler, and open the result"},
      {"pid", "", &flags.pid, "N", "With -record, profile this running process"},
      {"recorder", "", &flags.recorder, "NAME", "With -record, use perf, node, jfr, py-spy, cprofile or go"},
    }},
    {"GDB", {
      {"gdb", "", &flags.gdb, "", "Start GDB, with the profile commands, on the program after --"},
      {"gdb_script", "", &flags.gdb_script, "", "Print the GDB extension"},
      {"region", "", &flags.region, "REGION",
       "Measure a function or FILE:FIRST-LAST of the program after --"},
    }},
    {"Limits", {
      {"max_input_size", "", &limits.max_input_size, "BYTES", "The largest source, decompressed"},
      {"max_stack_depth", "", &limits.max_stack_depth, "N", "The deepest stack"},
      {"max_string_length", "", &limits.max_string_length, "BYTES", "The longest string or line"},
      {"max_json_depth", "", &limits.max_json_depth, "N", "The deepest nesting of JSON"},
      {"max_deep_frames", "", &limits.max_deep_frames, "N", "The most frames in all the very deep stacks of a call tree"},
      {"max_redirects", "", &flags.max_redirects, "N", "The most redirects of one fetch"},
      {"max_store_requests", "", &flags.max_store_requests, "N", "The most requests that one query of a store is split into"},
      {"max_request_size", "", &flags.max_request_size, "BYTES", "The largest request to the web UI"},
      {"max_upload_size", "", &flags.max_upload_size, "BYTES", "The largest upload to the web UI"},
      {"max_connections", "", &flags.max_connections, "N", "The most connections to the web UI"},
      {"max_page_size", "", &flags.max_page_size, "BYTES", "The largest saved page"},
    }},
  };
}
// clang-format on

}  // namespace profscope
