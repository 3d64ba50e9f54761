#include "symbolize/support/tools.h"

#include <algorithm>
#include <chrono>

#include "profile/base/text.h"
#include "profile/host/files.h"
#include "profile/host/process.h"
#include "profile/model/units.h"
#include "symbolize/support/paths.h"

namespace profscope {
namespace {

// The plain name if a folder has it, or else the highest version.
std::optional<std::string> find_in_folders(const std::vector<std::string>& folders,
                                           std::string_view name) {
  for (const std::string& folder : folders) {
    if (std::string path = join_path(folder, name); is_executable_file(path)) return path;
  }
  std::optional<std::string> newest;
  double newest_version = 0;
  for (const std::string& folder : folders) {
    for (const std::string& path : list_folder(folder)) {
      std::string_view rest = base_name(path);
      if (!consume_prefix(rest, name) || !consume_prefix(rest, "-")) continue;
      const double version = parse_double(rest).value_or(0);
      if (version > newest_version && is_executable_file(path)) {
        newest = path;
        newest_version = version;
      }
    }
  }
  return newest;
}

// Before its first answer a tool may index the whole file.
std::chrono::milliseconds tool_patience(uint64_t file_size) {
  constexpr uint64_t kBytesPerSecond = 5 << 20;
  if (const auto set = parse_duration(environment_variable("PROFSCOPE_TOOL_TIMEOUT"))) {
    return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::nanoseconds(*set));
  }
  return std::chrono::seconds(20 + file_size / kBytesPerSecond);
}

std::string last_complaint(const Completed& done) {
  const std::string_view errors = trim(done.errors);
  return std::string(errors.substr(errors.rfind('\n') + 1).substr(0, 200));
}

}  // namespace

Tools::Tools(std::string_view setting) {
  const std::string text =
      setting.empty() ? environment_variable("PPROF_TOOLS") : std::string(setting);
  for (const std::string_view entry : split(text, ',')) {
    if (entry.empty()) continue;
    const size_t colon = entry.find(':');
    folders_.emplace_back(colon == std::string_view::npos ? "" : entry.substr(0, colon),
                          entry.substr(colon + 1));
  }
  std::stable_partition(folders_.begin(), folders_.end(),
                        [](const auto& entry) { return !entry.first.empty(); });
}

std::vector<std::string> Tools::find_all(std::string_view tool,
                                         std::initializer_list<std::string_view> names) const {
  std::vector<std::string> programs;
  const auto search = [&](const std::vector<std::string>& folders) {
    for (const std::string_view name : names) {
      if (auto path = find_in_folders(folders, name)) programs.push_back(*std::move(path));
    }
  };
  for (const auto& [key, folder] : folders_) {
    if (!key.empty() && key != tool && std::count(names.begin(), names.end(), key) == 0) continue;
    if (!key.empty() && is_executable_file(folder)) programs.push_back(folder);
    search({folder});
  }
  search(split_path_list(environment_variable("PATH")));
  return programs;
}

std::optional<std::string> Tools::find(std::string_view tool) const {
  std::vector<std::string> programs = find_all(tool, {tool});
  if (programs.empty()) return std::nullopt;
  return std::move(programs.front());
}

Result<std::string> run_tool(Command command, uint64_t file_size) {
  command.idle_timeout = tool_patience(file_size);
  // The files are chosen and checked here: the tool must not fetch others.
  command.extra_environment = {"DEBUGINFOD_URLS=", "LLVM_SYMBOLIZER_OPTS=", "LC_ALL=C"};
  TRY_ASSIGN(Completed done, run_command(command));
  if (done.timed_out) {
    return fail("gave no answer for {} s, and was stopped",
                std::chrono::duration<double>(command.idle_timeout).count());
  }
  if (done.status == 0) return std::move(done.output);
  if (done.status > 128) return fail("died of signal {}", done.status - 128);
  const std::string complaint = last_complaint(done);
  return fail("failed with status {}{}{}", done.status, complaint.empty() ? "" : ": ", complaint);
}

bool debuginfod_enabled() { return !trim(environment_variable("DEBUGINFOD_URLS")).empty(); }

Result<std::string> fetch_from_debuginfod(const Tools& tools, std::string_view kind,
                                          std::string_view build_id, std::string_view source) {
  // debuginfod-find would take anything else for the name of a file.
  if (!is_hex_build_id(build_id)) return Error{"needs a build ID"};
  const std::optional<std::string> program = tools.find("debuginfod-find");
  if (!program) return Error{"debuginfod-find is not installed"};
  Command command{.arguments = {*program, std::string(kind), to_lower(build_id)}};
  if (!source.empty()) command.arguments.emplace_back(source);
  // It has a time limit of its own, DEBUGINFOD_TIMEOUT, and is silent while it downloads.
  TRY_ASSIGN(const Completed done, run_command(command));
  if (done.status == 0) return std::string(trim(done.output));
  const std::string complaint = last_complaint(done);
  return Error{contains(complaint, "No such file") ? "not found" : complaint};
}

}  // namespace profscope
