#include "server/record/record.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "profile/base/text.h"
#include "profile/host/files.h"
#include "server/assets.h"
#include "server/cli/console.h"
#include "server/load/fetched_copy.h"
#include "server/record/recorders.h"
#include "server/record/supervise.h"

namespace profscope {
namespace {

bool is_plain_in_shell(char c) {
  return std::isalnum(static_cast<uint8_t>(c)) || contains("_-+=/.,:@%", {&c, 1});
}

std::string quoted_for_shell(std::string_view word) {
  if (!word.empty() && std::ranges::all_of(word, is_plain_in_shell)) return std::string(word);
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return text + "'";
}

std::string as_shell_command(const RecordingPlan& plan) {
  Words words;
  if (!plan.environment.empty()) words.emplace_back("env");
  for (const std::string& word : plan.environment) words.push_back(quoted_for_shell(word));
  for (const std::string& word : plan.command) words.push_back(quoted_for_shell(word));
  return join(words, " ");
}

// Only its owner may read it: a recording can hold the program's environment and stack.
Result<std::string> make_recording_folder(const Target& target) {
  std::string name = target.runtime.substr(0, 40);
  std::erase_if(name, [](char c) { return !std::isalnum(static_cast<uint8_t>(c)); });
  for (const std::string& parent : folders_for_copies()) {
    std::error_code ignored;
    std::filesystem::create_directories(parent, ignored);
    std::string path = std::filesystem::absolute(parent, ignored) / ("record." + name + ".XXXXXX");
    if (mkdtemp(path.data()) != nullptr) return path;
  }
  return system_failure("cannot make a folder for the recording", errno);
}

Status write_hooks(const std::string& folder) {
  for (const Asset& asset : all_assets()) {
    if (std::string_view name = asset.name; consume_prefix(name, "record/")) {
      TRY(write_file_atomically(fmt::format("{}/{}", folder, name), asset.content));
    }
  }
  return {};
}

// A profiler that fails may leave an empty file.
Words recorded_files(const std::string& folder) {
  Words files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.is_regular_file(ignored) && entry.file_size(ignored) > 0)
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

Result<Target> find_target(const Invocation& invocation) {
  if (invocation.program.empty()) return target_of_process(invocation.flags.pid);
  Words runtimes;
  for (const Recorder& recorder : recorder_table()) {
    if (!recorder.runtime.empty()) runtimes.emplace_back(recorder.runtime);
  }
  return target_of_command(invocation.program, runtimes);
}

Result<Words> record_with(const Recorder& recorder, const RecordingJob& job) {
  TRY(write_hooks(job.scratch));
  TRY_ASSIGN(const RecordingPlan plan, recorder.plan(job));
  print_message(fmt::format("Recording with {}: {}", recorder.name, as_shell_command(plan)));
  if (!plan.advice.empty()) print_error(plan.advice);
  if (job.target.pid != 0) print_message("Press Ctrl-C to end the recording");
  Result<RecordingEnd> end = run_plan(plan, job);
  if (!end) return fail("{}\n  {}", end.error().message, recorder.if_nothing_recorded);
  if (const auto text = read_file(fmt::format("{}/{}", job.scratch, kStatusFile))) {
    end->status = static_cast<int>(parse_int(trim(*text)).value_or(end->status));
  }
  const Words files = recorded_files(job.kept);
  if (files.empty() && end->was_interrupted && job.seconds > 0) {
    return fail(
        "nothing was recorded before {} was stopped; -seconds={} includes the time that it "
        "takes to start, so try a longer time",
        recorder.name, job.seconds);
  }
  if (files.empty()) {
    return fail("nothing was recorded, and the command exited with status {}; {}", end->status,
                recorder.if_nothing_recorded);
  }
  if (end->status != 0 && !end->was_interrupted && job.target.pid == 0) {
    print_error(fmt::format("the program exited with status {}", end->status));
  }
  print_message("The recording is kept in " + (files.size() == 1 ? files.front() : job.kept));
  return files;
}

}  // namespace

Result<std::vector<std::string>> record_program(const Invocation& invocation) {
  constexpr int64_t kLongest = int64_t{365} * 24 * 3600;
  TRY_ASSIGN(const Target target, find_target(invocation));
  TRY_ASSIGN(const Recorder* recorder, choose_recorder(target, invocation.flags.recorder));
  TRY_ASSIGN(const TemporaryFolder scratch, TemporaryFolder::create());
  TRY_ASSIGN(const std::string kept, make_recording_folder(target));
  const int64_t seconds = std::clamp<int64_t>(invocation.flags.seconds, 0, kLongest);
  Result<Words> files = record_with(*recorder, {target, seconds, kept, scratch.path()});
  std::error_code ignored;
  if (!files && recorded_files(kept).empty()) std::filesystem::remove_all(kept, ignored);
  return files;
}

}  // namespace profscope
