// The text of `perf script`: a header line for each sample, then its frames, leaf first.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/perf/script_lines.h"
#include "profile/formats/perf/script_stack.h"
#include "profile/formats/perf/shared.h"
#include "profile/formats/readers.h"
#include "profile/formats/skipped_records.h"
#include "profile/formats/text/lines.h"
#include "profile/formats/text/text_cache.h"
#include "profile/model/builder.h"
#include "profile/model/edit.h"

namespace profscope {
namespace {

// A thread's name may begin with # too.
bool is_perf_comment(std::string_view line) {
  if (!line.starts_with('#')) return false;
  const std::optional<PerfHeader> header = parse_perf_header(line);
  return !header || !header->nanoseconds || !parse_perf_task(header->task).tid ||
         line.starts_with("# cmdline :");
}

// A paste may lose the indent. Then only the object in brackets tells a frame from other text.
bool is_unindented_frame(std::string_view line) {
  const std::optional<PerfFrame> frame = parse_perf_frame(line);
  return frame && frame->has_suffix &&
         (frame->object.empty() || frame->object.starts_with('/') ||
          frame->object.starts_with('['));
}

class PerfScriptReader {
 public:
  PerfScriptReader(Input& input, const ReadOptions& options)
      : lines_(input, options.limits), limits_(options.limits), skipped_(options) {
    builder_.add_sample_type({"samples", "count"});
  }

  Result<Profile> read() && {
    TRY(read_lines(lines_, builder_.profile(), [&](std::string_view line) {
      return lines_.is_unterminated() ? add_last_line(line) : add_line(line);
    }));
    finish_sample();
    Profile profile = std::move(builder_).finish();
    TRY(skipped_.report(lines_.line_number() - blank_lines_, profile));
    if (first_time_ <= last_time_) start_times_at_zero(profile);
    finish_perf_profile(profile);
    prefer_first_event(profile);
    return profile;
  }

 private:
  struct Sample {
    size_t type = 0;
    int64_t value = 1;
    int64_t time = kNoTime;
    LabelSetId labels{};
    bool has_call_graph = false;
  };

  Status add_line(std::string_view line) {
    if (line.starts_with('\t') && add_frame(line)) {
      if (stack_.depth() == 1) add_callers();
      return check_stack_depth(stack_.depth(), limits_);
    }
    if (trim(line).empty()) {
      finish_sample();
      ++blank_lines_;
      return {};
    }
    if (line.starts_with("PERF_RECORD_")) return {};
    if (is_perf_comment(line)) {
      if (consume_prefix(line, "# event : name = ")) {
        listed_events_.emplace_back(line.substr(0, line.find(", ")));
      }
      return {};
    }
    if (const std::optional<PerfHeader> header = parse_perf_header(line)) {
      finish_sample();
      return start_sample(*header);
    }
    if (add_frame(line)) return check_stack_depth(stack_.depth(), limits_);
    if (sample_ && is_space(line.front()) && stack_.add_source_line(line)) return {};
    // In place of a damaged frame, or its callee would seem to have another caller.
    if (line.starts_with('\t')) add_frame("\t0 [unknown]");
    TRY(check_stack_depth(stack_.depth(), limits_));
    const std::string_view expected = sample_ ? "a frame, as in \"4005b1 main (/bin/app)\""
                                              : "a sample, as in \"app 977 7628.0425: cycles:\"";
    return skipped_.add_line(lines_, unexpected_line(expected, line));
  }

  // --header lists the events as the command gave them, whichever was sampled first.
  void prefer_first_event(Profile& profile) const {
    for (const std::string& event : listed_events_) {
      if (std::ranges::count(profile.sample_types, event, &SampleType::type) == 0) continue;
      profile.default_sample_type = event;
      return;
    }
  }

  // A short cut past the rest of a call graph. Where it does not apply, the lines come one by one.
  void add_callers() {
    constexpr int64_t kLongestCallers = 64 << 10;
    const auto reach = static_cast<size_t>(std::min(kLongestCallers, limits_.max_string_length));
    const std::string_view ahead = lines_.ahead().substr(0, reach);
    if (!has_blank_lines_ || !ahead.starts_with('\t')) return;
    const size_t end = ahead.find("\n\n");
    if (end == std::string_view::npos) {
      has_blank_lines_ = ahead.size() < reach;
    } else if (stack_.add_callers(ahead.substr(0, end + 1))) {
      lines_.skip(end + 1, stack_.depth() - 1);
    }
  }

  // A line cut short may still parse. A whole one ends with its object, in brackets.
  Status add_last_line(std::string_view line) {
    const std::optional<PerfHeader> header = parse_perf_header(line);
    const std::optional<PerfFrame> frame = parse_perf_frame(header ? header->rest : line);
    if (frame && frame->has_suffix) return add_line(line);
    // After a call graph, only a blank line would have shown it to be whole.
    if (sample_ && (sample_->has_call_graph || stack_.depth() == 0) && !header) sample_.reset();
    return fail("cut off");
  }

  bool add_frame(std::string_view line) {
    if (!sample_ || !(is_space(line.front()) || is_unindented_frame(line))) return false;
    if (sample_->has_call_graph) return stack_.add_frame(line);
    if (stack_.depth() == 0) return sample_->has_call_graph = stack_.add_frame(line);
    if (!parse_perf_frame(line)) return false;
    // What looked like a frame in the header was something else, such as a data address.
    stack_.clear();
    sample_->has_call_graph = true;
    return stack_.add_frame(line);
  }

  Status start_sample(const PerfHeader& header) {
    if (header.event.starts_with("PERF_RECORD_") || header.rest.starts_with("PERF_RECORD_"))
      return {};
    TRY_ASSIGN(const size_t type, sample_type(header));
    sample_ = Sample{
        .type = type,
        .value = header.period.value_or(1),
        .time = header.nanoseconds.value_or(kNoTime),
        .labels = labels_.get(header.task, [&](std::string_view task) { return labels_of(task); })};
    stack_.clear();
    // A tracepoint's fields differ from line to line, and must stay out of the cache of frames.
    if (parse_perf_frame(header.rest)) stack_.add_sampled_frame(header.rest);
    return {};
  }

  // 0, the count of samples, if the line gives neither an event nor a period.
  Result<size_t> sample_type(const PerfHeader& header) {
    if (header.event.empty() && !header.period) return size_t{0};
    const std::string_view name = header.event.empty() ? "period" : header.event;
    const std::vector<SampleType>& types = builder_.profile().sample_types;
    for (size_t index = 1; index < types.size(); ++index) {
      if (types[index].type == name) return index;
    }
    TRY(check_perf_event_count(types.size()));
    SampleType type = perf_sample_type(name);
    if (!header.period) type.unit = "count";
    return builder_.add_sample_type(std::move(type));
  }

  LabelSetId labels_of(std::string_view text) {
    const PerfTask task = parse_perf_task(text);
    std::vector<Label> labels;
    if (!task.command.empty()) labels.push_back(builder_.text_label("comm", task.command));
    if (task.pid) labels.push_back(builder_.number_label("pid", *task.pid));
    if (task.tid) labels.push_back(builder_.number_label("tid", *task.tid));
    if (task.cpu) labels.push_back(builder_.number_label("cpu", *task.cpu));
    return builder_.labels(labels);
  }

  void finish_sample() {
    if (!sample_) return;
    values_.assign(sample_->type + 1, 0);
    values_.front() = 1;
    values_.back() = sample_->value;
    if (sample_->time != kNoTime) {
      first_time_ = std::min(first_time_, sample_->time);
      last_time_ = std::max(last_time_, sample_->time);
    }
    builder_.add_sample(stack_.locations(), values_, sample_->labels, sample_->time);
    sample_.reset();
  }

  // Afterwards, because samples from several processors may be out of order.
  void start_times_at_zero(Profile& profile) const {
    profile.duration_nanos = last_time_ - first_time_;
    edit_times(profile, [&](int64_t time) { return time - first_time_; });
  }

  LineReader lines_;
  const Limits& limits_;
  SkippedRecords skipped_;
  ProfileBuilder builder_;
  PerfStack stack_{builder_};
  TextCache<LabelSetId> labels_;
  std::optional<Sample> sample_;
  std::vector<int64_t> values_;
  std::vector<std::string> listed_events_;
  int64_t blank_lines_ = 0;
  bool has_blank_lines_ = true;  // between samples, until a search for one has failed
  int64_t first_time_ = INT64_MAX;
  int64_t last_time_ = 0;
};

bool begins_perf_sample(std::string_view line, std::string_view next_line) {
  const std::optional<PerfHeader> header = parse_perf_header(line);
  if (!header) return false;
  if (header->nanoseconds && parse_perf_task(header->task).tid && !header->event.empty()) {
    return true;
  }
  // With so few fields, only a frame tells it from other text.
  const std::optional<PerfFrame> own = parse_perf_frame(header->rest);
  const std::optional<PerfFrame> next = parse_perf_frame(next_line);
  return (own && (own->has_suffix || header->nanoseconds)) ||
         (next && (next->has_suffix || next_line.starts_with('\t')));
}

}  // namespace

// Looks past a few lines that do not fit, so that the reader can name them.
bool is_perf_script(std::string_view head) {
  if (head.starts_with("# ========") && contains(head, "# captured on")) return true;
  for (int tries = 0; tries < 20 && !head.empty();) {
    const std::string_view line = take_line(head);
    if (trim(line).empty() || is_perf_comment(line)) continue;
    ++tries;
    std::string_view rest = head;
    if (begins_perf_sample(line, take_line(rest))) return true;
  }
  return false;
}

Result<Profile> read_perf_script(Input& input, const ReadOptions& options) {
  return PerfScriptReader(input, options).read();
}

}  // namespace profscope
