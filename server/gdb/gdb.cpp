#include "server/gdb/gdb.h"

#include <fmt/core.h>

#include <filesystem>
#include <string_view>
#include <vector>

#include "profile/base/escape.h"
#include "profile/base/text.h"
#include "profile/host/files.h"
#include "profile/host/process.h"
#include "server/assets.h"

namespace profscope {
namespace {

// A JSON string is also a Python one.
std::string python_string(std::string_view text) {
  std::string quoted;
  append_json_string(quoted, text);
  return quoted;
}

// GDB with `script` sourced, on the invocation's program.
Result<std::vector<std::string>> gdb_command(const Invocation& invocation,
                                             const std::string& folder, std::string_view script,
                                             std::vector<std::string> options) {
  const auto gdb = find_program("gdb");
  if (!gdb) return fail("gdb is not on PATH; install GDB 12 or later (Debian: apt install gdb)");
  const std::string path = folder + "/profscope.py";
  TRY(write_file_atomically(path, script));
  options.insert(options.begin(), {*gdb, "-quiet", "-command", path});
  if (invocation.program.empty()) return options;

  const std::string& program = invocation.program.front();
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(program, ignored) && !find_program(program)) {
    return fail("{}: no such program", program);
  }
  options.emplace_back("--args");
  options.insert(options.end(), invocation.program.begin(), invocation.program.end());
  return options;
}

}  // namespace

std::string gdb_script() {
  std::string script(find_asset("gdb/loader.py")->content);
  script += fmt::format("\n\ninstall_profscope({}, {{\n", python_string(own_executable()));
  for (const Asset& asset : all_assets()) {
    std::string_view module = asset.name;
    if (consume_prefix(module, "gdb/extension/") && consume_suffix(module, ".py")) {
      script += fmt::format("\"{}\": r'''{}''',\n\n", module, asset.content);
    }
  }
  return script + "})\n";
}

Result<int> run_gdb(const Invocation& invocation) {
  TRY_ASSIGN(const TemporaryFolder folder, TemporaryFolder::create());
  TRY_ASSIGN(const auto command, gdb_command(invocation, folder.path(), gdb_script(), {}));
  return run_in_foreground(command);
}

Result<std::string> record_regions(const Invocation& invocation, const std::string& folder) {
  if (invocation.program.empty()) {
    return fail("-region needs a program: profscope -region=NAME -top -- ./app ARGS");
  }
  const std::string recording = folder + "/regions";
  std::string regions;
  for (const std::string& region : invocation.flags.region) regions += python_string(region) + ",";
  const bool report_on_stdout = invocation.flags.output.empty() && invocation.flags.http.empty();
  const std::string script = fmt::format(
      "{}importlib.import_module('profscope_gdb.batch').record([{}], {}, {})\n", gdb_script(),
      regions, python_string(recording), report_on_stdout ? "True" : "False");
  TRY_ASSIGN(const auto command, gdb_command(invocation, folder, script, {"-nx", "-batch-silent"}));
  TRY(run_in_foreground(command));

  // The extension writes one file or the other, unless GDB could not run it.
  if (const auto reason = read_file(recording + ".error")) return Error{*reason};
  std::error_code ignored;
  if (std::filesystem::exists(recording, ignored)) return recording;
  return fail("GDB made no recording; it must be version 12 or later, built with Python");
}

}  // namespace profscope
