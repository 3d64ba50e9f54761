#include "server/record/target.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <span>
#include <string_view>
#include <system_error>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/perf/call_frames.h"
#include "profile/host/process.h"
#include "symbolize/object/object_file.h"
#include "symbolize/support/mapped_bytes.h"

namespace profscope {
namespace {

std::string runtime_named(std::string_view path) {
  std::string_view name = base_name(path);
  consume_suffix(name, " (deleted)");
  if (name == "nodejs") return "node";
  return std::string(name.substr(0, name.find_last_not_of("0123456789.") + 1));
}

// "python3 -u" for "#!/usr/bin/env -S python3 -u". Empty if the file is no script.
Words interpreter_of(const std::string& path) {
  std::array<char, 256> head{};
  std::ifstream(path).read(head.data(), head.size() - 1);
  std::string_view line = split(head.data(), '\n').front();
  if (!consume_prefix(line, "#!")) return {};
  const std::vector<std::string_view> words = split_fields(line);
  auto first = words.begin();
  if (first != words.end() && base_name(*first) == "env") ++first;
  if (first != words.end() && *first == "-S") ++first;
  return {first, words.end()};
}

}  // namespace

Result<Target> target_of_command(Words command, const Words& runtimes) {
  const std::optional<std::string> program = find_program(command.front());
  if (!program) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(command.front(), ignored)) {
      return fail("{}: no such program", command.front());
    }
    return fail("{0}: cannot be run; name its interpreter, or make ./{1} executable",
                command.front(), base_name(command.front()));
  }
  const auto is_runtime = [&](const std::string& path) {
    return std::ranges::count(runtimes, runtime_named(path)) > 0;
  };
  // A version manager's `python` is a shell script, so the name comes first.
  if (Words interpreter = interpreter_of(*program);
      !is_runtime(*program) && !interpreter.empty() && is_runtime(interpreter.front())) {
    command.front() = *program;
    interpreter.insert(interpreter.end(), command.begin(), command.end());
    return target_of_command(std::move(interpreter), runtimes);
  }
  return Target{std::move(command), 0, *program, runtime_named(*program)};
}

Result<Target> target_of_process(int64_t pid) {
  const std::string link = fmt::format("/proc/{}/exe", pid);
  std::error_code error;
  const std::string path = std::filesystem::read_symlink(link, error);
  if (error == std::errc::permission_denied) {
    return fail("-pid: process {} belongs to another user; run profscope as that user", pid);
  }
  if (error) return fail("-pid: there is no process {}", pid);
  return Target{{}, pid, link, runtime_named(path)};
}

// The call frame information says, for each instruction, which register its frame is found by. An
// answer that is wrongly "no" costs only a larger recording, so any doubt gives that.
bool has_frame_pointers(const std::string& path) {
  constexpr size_t kRbp = 6;
  constexpr uint64_t kMark = uint64_t{1} << 40;
  constexpr uint64_t kProbes = 2000;
  const Result<ObjectFile> object = open_object(path);
  Result<MappedBytes> file = MappedBytes::open(path);
  if (!object || !file) return false;
  if (object->has_go_table) return true;
  if (object->architecture != "x86_64") return false;

  CallFrames frames(std::array{std::span(file->data(), file->bytes().size())});
  FrameState state;
  state.registers[kRbp] = kMark;
  int with = 0;
  int without = 0;
  for (const CodeSegment& segment : object->segments) {
    for (uint64_t at = 0; at < segment.size; at += segment.size / kProbes + 1) {
      const std::optional<UnwindRule> rule = frames.rule_at(segment.offset + at);
      if (!rule || rule->is_outermost) continue;
      const uint64_t frame = rule->frame_address.evaluate(state, 0).value_or(0);
      with += frame >= kMark;
      // A leaf, a stub or a prologue has no frame of its own either way.
      without += frame < kMark && frame > 24;
    }
  }
  return with > 10 * without;
}

}  // namespace profscope
