// Go's tracebacks: the goroutine profile with debug=2, a panic, or the answer to SIGQUIT.
//   goroutine 22 [chan receive, 5 minutes] {route: /cart}:
//   main.worker(0xc000012345)
//   	/src/main.go:28 +0x215
//   created by main.main in goroutine 1
//   	/src/main.go:12 +0x25
// They are often cut out of a log, so other lines may lie between these, and each may have a
// prefix.
#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/readers.h"
#include "profile/formats/skipped_records.h"
#include "profile/formats/text/go_labels.h"
#include "profile/formats/text/lines.h"
#include "profile/formats/text/scanner.h"
#include "profile/model/builder.h"

namespace profscope {
namespace {

// From "goroutine" on, if the line has the look of a heading; otherwise empty.
std::string_view find_goroutine_heading(std::string_view line) {
  line = trim(line);
  for (size_t at = 0; (at = line.find("goroutine ", at)) != std::string_view::npos; ++at) {
    Scanner scan(line.substr(at));
    int64_t id = 0;
    if (!scan.literal("goroutine") || !scan.number(id)) continue;
    if (scan.literal("[") || scan.literal("gp=") || (at == 0 && line.ends_with(':'))) {
      return line.substr(at);
    }
  }
  return {};
}

struct GoroutineHeading {
  int64_t id = 0;
  std::string_view status;  // what is in the brackets
  std::vector<GoLabel> labels;
};

// Go 1.26 has the labels in the brackets: [sleep labels:{"route": "/cart"}]. Later they follow.
std::optional<GoroutineHeading> parse_goroutine_heading(std::string_view text) {
  GoroutineHeading heading;
  Scanner scan(text);
  const size_t open = text.find('[');
  if (!scan.literal("goroutine") || !scan.number(heading.id) || open == std::string_view::npos) {
    return std::nullopt;
  }
  text.remove_prefix(open + 1);
  heading.status = text.substr(0, std::min(text.find(" labels:{"), text.find(']')));
  text.remove_prefix(heading.status.size());
  const bool labels_follow = consume_prefix(text, "] ");
  if (labels_follow || consume_prefix(text, " labels:")) {
    std::optional<std::vector<GoLabel>> labels = take_go_labels(text);
    if (!labels) return std::nullopt;
    heading.labels = *std::move(labels);
  }
  if (text != (labels_follow ? ":" : "]:")) return std::nullopt;
  return heading;
}

struct GoCall {
  std::string function{};
  bool is_inlined = false;
  bool is_creator = false;
};

std::optional<GoCall> parse_go_call(std::string_view line) {
  line = trim(line);
  if (const size_t at = line.find("created by "); at != std::string_view::npos) {
    Scanner scan(line.substr(at));
    scan.literal("created by");
    return GoCall{.function = std::string(scan.word()), .is_creator = true};
  }
  const size_t open = find_last_group(line);
  if (open == std::string_view::npos || open == 0 || is_space(line[open - 1])) return std::nullopt;
  std::string_view before = line.substr(0, open);
  const std::string_view name = take_last_word(before);
  if (!contains(name, ".") && name != "panic") return std::nullopt;
  return GoCall{.function = std::string(name), .is_inlined = line.ends_with("(...)")};
}

struct GoPosition {
  std::string_view file;
  int64_t line = 0;
};

// "\t/src/main.go:28 +0x215 fp=0xc00004 sp=0xc00002 pc=0x4005b1"
std::optional<GoPosition> parse_go_position(std::string_view line) {
  GoPosition position;
  line = line.substr(0, std::min(line.rfind(" +0x"), line.rfind(" fp=0x")));
  if (!take_line_number(line, position.line)) return std::nullopt;
  // A terminal or a logger may have turned the tab into spaces.
  size_t indent = line.rfind('\t');
  if (indent == std::string_view::npos) indent = line.starts_with(' ') ? 0 : line.rfind("  ");
  if (indent != std::string_view::npos) {
    position.file = trim(line.substr(indent));
    return position;
  }
  // A paste may have lost it, and syslog writes it as #011. Then the file's name must tell.
  if (!line.ends_with(".go") && !line.ends_with(".s")) return std::nullopt;
  position.file = line.starts_with('/') ? line : take_last_word(line);
  consume_prefix(position.file, "#011");
  return position;
}

class GoroutineDumpReader {
 public:
  GoroutineDumpReader(Input& input, const ReadOptions& options)
      : lines_(input, options.limits), limits_(options.limits), skipped_(options, "goroutines") {
    Profile& profile = builder_.profile();
    profile.period_type = {"goroutine", "count"};
    profile.sample_types = {profile.period_type};
    profile.period = 1;
  }

  Result<Profile> read() && {
    TRY(read_lines(lines_, builder_.profile(),
                   [&](std::string_view line) { return add_line(line); }));
    finish_goroutine();
    TRY(skipped_.report(goroutine_count_, builder_.profile()));
    return std::move(builder_).finish();
  }

 private:
  Status add_line(std::string_view line) {
    if (const std::string_view heading = find_goroutine_heading(line); !heading.empty()) {
      return add_heading(heading);
    }
    if (is_spacing(line)) return {};
    if (!in_goroutine_) {
      keep_cause(trim(line));
    } else if (trim(line).empty() || contains(line, "[originating from goroutine ")) {
      if (!stack_.empty()) finish_goroutine();
    } else if (contains(line, " frames elided...")) {
      follows_gap_ = true;
    } else if (const auto position = call_ ? parse_go_position(line) : std::nullopt) {
      add_call(*call_, *position);
      call_.reset();
    } else if (call_ && line.starts_with('\t')) {
      return skip_goroutine("a position like \"/src/main.go:28 +0x215\"", line);
    } else if (std::optional<GoCall> call = parse_go_call(line)) {
      call_ = std::move(call);
    }
    return check_stack_depth(stack_.size() + inlined_.size(), limits_);
  }

  // Some pastes and logs put blank lines after every line. Those after the heading show how many.
  bool is_spacing(std::string_view line) {
    if (!trim(line).empty()) {
      last_text_line_ = lines_.line_number();
      return false;
    }
    const int64_t blanks = lines_.line_number() - last_text_line_;
    if (last_text_line_ == heading_line_) spacing_ = blanks;
    return blanks <= spacing_;
  }

  Status add_heading(std::string_view text) {
    finish_goroutine();
    ++goroutine_count_;
    heading_line_ = last_text_line_ = lines_.line_number();
    spacing_ = 0;
    const std::optional<GoroutineHeading> heading = parse_goroutine_heading(text);
    if (!heading) return skip_goroutine("a heading like \"goroutine 7 [sleep]:\"", text);
    start_goroutine(*heading);
    return {};
  }

  Status skip_goroutine(std::string_view expected, std::string_view line) {
    in_goroutine_ = false;
    inlined_.clear();
    stack_.clear();
    return skipped_.add_line(lines_, unexpected_line(expected, line));
  }

  void keep_cause(std::string_view line) {
    if (line.starts_with("panic: ") || line.starts_with("fatal error: ")) {
      builder_.profile().comments.emplace_back(line);
    }
  }

  void start_goroutine(const GoroutineHeading& heading) {
    in_goroutine_ = true;
    follows_gap_ = false;
    call_.reset();
    labels_ = {builder_.number_label("goroutine_id", heading.id)};
    for (const GoLabel& label : heading.labels) {
      labels_.push_back(builder_.text_label(label.key, label.value));
    }
    const std::vector<std::string_view> parts = split(heading.status, ',');
    if (!parts.front().empty()) labels_.push_back(builder_.text_label("state", parts.front()));
    for (const std::string_view part : parts) {
      Scanner scan(part);
      int64_t minutes = 0;
      if (scan.number(minutes) && scan.literal("minute") && 0 <= minutes && minutes < INT32_MAX) {
        labels_.push_back(builder_.number_label("wait", minutes * 60, "seconds"));
      }
    }
  }

  void add_call(const GoCall& call, const GoPosition& position) {
    if (call.is_creator) {
      if (!call.function.empty()) labels_.push_back(builder_.text_label("creator", call.function));
      return finish_goroutine();
    }
    // Go leaves out the middle of a deep stack. The frames on its two sides do not call each other.
    if (std::exchange(follows_gap_, false)) {
      finish_location();
      stack_.push_back(builder_.frame("[frames elided]"));
    }
    inlined_.push_back({builder_.function(call.function, position.file), position.line});
    if (!call.is_inlined) finish_location();
  }

  void finish_location() {
    if (!inlined_.empty()) stack_.push_back(builder_.location(kNone<MappingId>, 0, inlined_));
    inlined_.clear();
  }

  void finish_goroutine() {
    if (!std::exchange(in_goroutine_, false)) return;
    finish_location();
    if (stack_.empty() && call_ && !call_->is_creator) {
      return skipped_.add(
          fail("line {}: no call of this goroutine is followed by a position like "
               "\"/src/main.go:28 +0x215\"",
               heading_line_));
    }
    // As for one that is "running on other thread".
    if (stack_.empty()) stack_.push_back(builder_.frame("[stack unavailable]"));
    builder_.add_sample(stack_, std::array<int64_t, 1>{1}, builder_.labels(labels_));
    stack_.clear();
  }

  LineReader lines_;
  const Limits& limits_;
  SkippedRecords skipped_;
  ProfileBuilder builder_;
  int64_t goroutine_count_ = 0;
  int64_t heading_line_ = 0;
  int64_t last_text_line_ = 0;
  int64_t spacing_ = 0;
  bool in_goroutine_ = false;
  bool follows_gap_ = false;
  std::optional<GoCall> call_;  // a frame once its position follows
  std::vector<Line> inlined_;
  std::vector<LocationId> stack_;
  std::vector<Label> labels_;
};

}  // namespace

bool is_goroutine_dump(std::string_view head) {
  while (!head.empty()) {
    if (parse_goroutine_heading(find_goroutine_heading(take_line(head)))) return true;
  }
  return false;
}

Result<Profile> read_goroutine_dump(Input& input, const ReadOptions& options) {
  return GoroutineDumpReader(input, options).read();
}

}  // namespace profscope
