#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "profile/host/files.h"
#include "profile/host/process.h"
#include "server/cli/command_line.h"
#include "server/cli/console.h"
#include "server/cli/manual.h"
#include "server/cli/run_report.h"
#include "server/cli/serve.h"
#include "server/cli/signals.h"
#include "server/cli/store_commands.h"
#include "server/gdb/gdb.h"
#include "server/load/load.h"
#include "server/record/record.h"
#include "server/shell/shell.h"
#include "server/workspace/requests.h"

namespace profscope {
namespace {

constexpr int kExitError = 2;
constexpr int kExitFailedCheck = 3;

std::optional<std::string> text_about_program(const CommandLine& line) {
  if (line.about.help) return help_text();
  if (line.about.version) return "profscope " PROFSCOPE_VERSION "\n";
  if (line.about.man) return man_page(PROFSCOPE_VERSION);
  if (!line.about.completion.empty()) return completion_script(line.about.completion);
  if (line.invocation.flags.gdb_script) return gdb_script();
  return std::nullopt;
}

Result<int> report_or_shell(const ReportJob& job, const Invocation& invocation) {
  if (job.kind == nullptr && !store_to_browse(invocation).empty()) {
    TRY(print_store_contents(invocation));
    return 0;
  }
  // Static and so never freed: freeing a large profile takes longer than exiting.
  static const Result<LoadedProfile> loaded =
      load_profile(request_for(invocation), console_observer());
  clear_progress();
  TRY(loaded);
  print_load_notes(*loaded, job.kind != find_report("symbols"));
  if (job.kind == nullptr) {
    TRY(invocation.flags.push.empty() ? run_shell(*loaded, invocation)
                                      : push_selection(*loaded, invocation));
    return 0;
  }
  TRY_ASSIGN(const std::string failed_check, run_report(job, *loaded, invocation.flags));
  if (failed_check.empty()) return 0;
  print_error(failed_check);
  return kExitFailedCheck;
}

Result<int> run_program(const std::vector<std::string>& arguments) {
  TRY_ASSIGN(CommandLine line, parse_command_line(arguments));
  if (const std::optional<std::string> text = text_about_program(line)) {
    TRY(print_output(*text));
    return 0;
  }
  for (const std::string& warning : line.warnings) print_message(warning);
  Invocation& invocation = line.invocation;
  if (invocation.flags.gdb) return run_gdb(invocation);

  const ReportJob job{line.report, line.report_argument, invocation.options,
                      invocation.flags.output};
  TRY(check_job(job));
  std::optional<TemporaryFolder> recording;
  if (!invocation.flags.region.empty()) {
    TRY_ASSIGN(TemporaryFolder folder, TemporaryFolder::create());
    TRY_ASSIGN(const std::string path, record_regions(invocation, folder.path()));
    invocation.sources = {path};
    recording.emplace(std::move(folder));
  }
  if (invocation.flags.record) {
    TRY_ASSIGN(invocation.sources, record_program(invocation));
  }
  if (invocation.flags.http.empty()) return report_or_shell(job, invocation);
  TRY(serve(invocation));
  return 0;
}

// Without destructors, which would take time and race with the threads that are still running.
[[noreturn]] void leave(int status) {
  kill_children();
  std::fflush(nullptr);
  _exit(status);
}

// A server catches this for each request and each load. Anywhere else it ends the program.
[[noreturn]] void leave_if_out_of_memory() {
  try {
    if (const std::exception_ptr uncaught = std::current_exception())
      std::rethrow_exception(uncaught);
  } catch (const std::bad_alloc&) {
    write_all(STDERR_FILENO, "profscope: out of memory\n");
    leave(kExitError);
  } catch (const std::exception& exception) {
    print_error(exception.what());
  }
  std::abort();
}

}  // namespace
}  // namespace profscope

int main(int argc, char** argv) {
  using namespace profscope;
  install_signal_handlers();
  std::set_terminate(leave_if_out_of_memory);
  const Result<int> status = run_program({argv + 1, argv + argc});
  if (!status) print_error(status.error().message);
  leave(status ? *status : kExitError);
}
