#include "server/load/perf_data.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <system_error>
#include <utility>

#include "profile/base/text.h"
#include "profile/host/files.h"
#include "profile/host/process.h"

namespace profscope {
namespace {

// perf seeks in its input, so it cannot be given a pipe or a compressed file.
bool perf_can_open(const std::string& path) {
  std::error_code error;
  if (path == "-" || !std::filesystem::is_regular_file(path, error)) return false;
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 8> head{};
  return file && read(file.get(), head.data(), head.size()) > 0 &&
         is_perf_data({head.data(), head.size()});
}

// perf refuses to print a field that was not recorded, so ask for less until it agrees.
Result<std::string> perf_script_text(const std::string& path) {
  std::string complaint;
  for (const std::string_view optional_fields : {"cpu,time,period,", "time,period,", "period,"}) {
    const std::string fields = fmt::format("comm,pid,tid,{}event,ip,sym,dso", optional_fields);
    TRY_ASSIGN(Completed perf,
               run_command({{"perf", "script", "--force", "--ns", "-F", fields, "-i", path}}));
    if (perf.status == 0) return std::move(perf.output);
    complaint = trim(perf.errors);
    if (!contains(complaint, "attribute")) break;
  }
  return fail("perf script failed: {}", complaint);
}

}  // namespace

bool is_perf_data(std::string_view head) {
  return head.starts_with("PERFILE2") || head.starts_with("2ELIFREP");
}

Result<Profile> read_perf_data(Input& input, const std::string& path, const ReadOptions& options) {
  if (!find_program("perf")) {
    return fail(
        "reading perf.data needs perf (Debian: linux-perf); or run `perf script` where it was "
        "recorded and open the output");
  }
  std::string text;
  if (perf_can_open(path)) {
    TRY_ASSIGN(text, perf_script_text(path));
  } else {
    TRY_ASSIGN(const TemporaryFolder folder, TemporaryFolder::create());
    const std::string copy = folder.path() + "/perf.data";
    TRY(write_file_atomically(copy, input.peek_all()));
    TRY(input.status());
    TRY_ASSIGN(text, perf_script_text(copy));
  }
  if (trim(text).empty()) return fail("perf recorded no samples");
  return read_profile(text, options);
}

}  // namespace profscope
