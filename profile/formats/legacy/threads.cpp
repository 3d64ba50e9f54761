// A dump of native threads:
//   --- threadz 1 ---
//   --- Thread 7f794ab90940 (name: main/14748) stack: ---
//     PC:  0x00bc8f1c: helper
//     0x0040be31: main
#include <cstdint>
#include <string_view>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/legacy/dropped_frames.h"
#include "profile/formats/legacy/text_profile.h"
#include "profile/formats/text/lines.h"
#include "profile/formats/text/scanner.h"

namespace profscope {
namespace {

bool is_thread_heading(std::string_view line) {
  return contains(line, "--- Thread ") && contains(line, " stack: ---");
}

class LegacyThreadsReader {
 public:
  explicit LegacyThreadsReader(const Limits& limits) : limits_(limits) {}

  Result<Profile> read(Input& input) && {
    Profile& header = profile_.header();
    header.period_type = {"thread", "count"};
    header.sample_types = {header.period_type};
    header.period = 1;
    drop_signal_handler_frames(header);
    profile_.may_repeat_leaf = true;

    const TextProfileGrammar grammar{
        [&](std::string_view line) { return is_thread_heading(line) ? add_line(line) : Status(); },
        [&](std::string_view line) { return add_line(line); },
        [](std::string_view line) { return line.starts_with("---- no stack trace for"); }};
    TRY_ASSIGN(const MemoryMap map, read_text_profile(input, limits_, header, grammar));
    finish_thread();
    return std::move(profile_).finish(map);
  }

 private:
  Status add_line(std::string_view line) {
    if (is_thread_heading(line)) {
      finish_thread();
      in_thread_ = true;
      return {};
    }
    if (line.starts_with("---")) return unexpected_line("the heading of a thread", line);
    if (!in_thread_) return {};
    is_repeat_ |= contains(line, "same as previous thread");
    // Addresses stand among symbols and words such as "PC:" and "creator:".
    for (size_t at = 0; (at = line.find("0x", at)) != std::string_view::npos; at += 2) {
      uint64_t address = 0;
      if (Scanner(line.substr(at)).hex(address)) stack_.push_back(address);
    }
    return check_stack_depth(stack_.size(), limits_);
  }

  void finish_thread() {
    if (!is_repeat_ && !stack_.empty()) {
      step_back_into_callers(stack_);
      profile_.samples.push_back({stack_, {1}});
    } else if (!profile_.samples.empty()) {
      ++profile_.samples.back().values.front();
    }
    stack_.clear();
    is_repeat_ = false;
  }

  const Limits& limits_;
  AddressProfile profile_;
  Addresses stack_;
  bool in_thread_ = false;
  bool is_repeat_ = false;
};

}  // namespace

bool is_legacy_threads(std::string_view head) {
  const std::string_view line = take_line(head);
  return contains(line, "--- threadz ") || is_thread_heading(line);
}

Result<Profile> read_legacy_threads(Input& input, const ReadOptions& options) {
  return LegacyThreadsReader(options.limits).read(input);
}

}  // namespace profscope
