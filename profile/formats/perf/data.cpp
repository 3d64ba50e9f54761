// perf.data: replays the records in order of time, into samples whose addresses have no names yet.
#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/perf/data_file.h"
#include "profile/formats/perf/data_memory.h"
#include "profile/formats/perf/data_stacks.h"
#include "profile/formats/perf/data_unwinder.h"
#include "profile/formats/perf/host.h"
#include "profile/formats/perf/shared.h"
#include "profile/formats/readers.h"
#include "profile/formats/skipped_records.h"
#include "profile/model/builder.h"

namespace profscope {
namespace {

class PerfDataReader {
 public:
  PerfDataReader(const PerfFile& file, const ReadOptions& options)
      : file_(file),
        host_(options.perf_host),
        skipped_(options, "records"),
        memory_(file, options.limits, builder_),
        unwinder_(file.architecture, options.perf_host, memory_, builder_.profile()) {}

  Result<Profile> read() && {
    TRY(add_sample_types());
    threads_[0].command = "swapper";  // the idle task has no record
    for (size_t index = 0; index < file_.entries.size(); ++index) {
      if (index + kBatchSize < file_.entries.size()) {
        const char* ahead = file_.entries[index + kBatchSize].start;
        for (const int line : {0, 64, 128}) __builtin_prefetch(ahead + line);
      }
      const PerfRecord record = file_.entries[index].record();
      const bool is_sample = record.type == PerfRecord::kSample;
      if (!is_sample || keys_.size() == kBatchSize) add_batch();
      if (!(is_sample ? queue_sample(record, file_.entries[index].time) : follow(record))) {
        skipped_.add(fail("record {}: it is too short, or of an unknown event", index + 1));
      }
      if (!is_sample) TRY(memory_.status());
    }
    add_batch();
    if (host_ != nullptr) memory_.report_inodes(*host_);
    Profile profile = std::move(builder_).finish();
    profile.notes = file_.notes;
    TRY(skipped_.report(static_cast<int64_t>(file_.entries.size()), profile));
    if (sample_count_ == 0) return no_samples();
    warn_of_losses(profile);
    for (std::string& warning : stacks_.warnings()) profile.notes.push_back(std::move(warning));
    finish_perf_profile(profile);
    return profile;
  }

 private:
  static constexpr size_t kBatchSize = 32;

  struct Queued {
    PerfSample sample;
    size_t event = 0;
    uint64_t time = 0;
  };
  struct Thread {
    std::string_view command;
    // The labels of its last sample, and what they were made for.
    std::optional<LabelSetId> labels;
    int32_t pid = 0;
    std::optional<uint32_t> cpu;
  };

  // One for each event that has a value anywhere, which leaves out perf's own dummy event.
  Status add_sample_types() {
    builder_.add_sample_type({"samples", "count"});
    std::map<std::string_view, size_t> type_of_name;
    for (const PerfEvent& event : file_.events.all()) {
      const bool is_read_with_leader = event.has(PerfEvent::kCounters) && event.fixed_period == 0;
      size_t& type = type_of_name[event.name];
      if ((event.has_samples || is_read_with_leader) && type == 0) {
        type = builder_.add_sample_type(perf_sample_type(event.name));
        TRY(check_perf_event_count(type));
      }
      type_of_event_.push_back(type);
    }
    values_.resize(builder_.profile().sample_types.size());
    return {};
  }

  // Like queue_sample, it says whether the record was understood.
  bool follow(const PerfRecord& record) {
    constexpr int kIsFiltered = 15;  // dropped on purpose, by --filter
    PerfFields in(record.body);
    switch (record.type) {
      case PerfRecord::kMmap:
      case PerfRecord::kMmap2:
        return memory_.add_mapping(record);
      case PerfRecord::kKernelSymbol:
        return memory_.add_kernel_symbol(record);
      case PerfRecord::kComm:
        return rename_thread(record);
      case PerfRecord::kFork:
        return start_thread(record);
      case PerfRecord::kLost:
        in.u64();  // the event
        lost_records_ += static_cast<double>(in.u64());
        return in.is_whole();
      case PerfRecord::kLostSamples:
        if (!record.has_flag(kIsFiltered)) lost_samples_ += static_cast<double>(in.u64());
        return in.is_whole();
      default:
        return true;
    }
  }

  bool rename_thread(const PerfRecord& record) {
    constexpr int kIsExec = 13;
    PerfFields in(record.body);
    const auto pid = static_cast<int32_t>(in.u32());
    const auto tid = static_cast<int32_t>(in.u32());
    if (in.at_end()) return false;
    threads_[tid] = {.command = in.text()};
    if (record.has_flag(kIsExec)) memory_.exec(pid);
    return true;
  }

  bool start_thread(const PerfRecord& record) {
    constexpr int kRanBefore = 13;  // perf then lists the process's own mappings
    PerfFields in(record.body);
    const auto pid = static_cast<int32_t>(in.u32());
    const auto parent_pid = static_cast<int32_t>(in.u32());
    const auto tid = static_cast<int32_t>(in.u32());
    const auto parent_tid = static_cast<int32_t>(in.u32());
    if (!in.is_whole()) return false;
    threads_[tid] = {.command = threads_[parent_tid].command};
    if (pid != parent_pid && !record.has_flag(kRanBefore)) memory_.fork(parent_pid, pid);
    return true;
  }

  bool queue_sample(const PerfRecord& record, uint64_t time) {
    const std::optional<size_t> index = file_.events.of_sample(record);
    Queued& next = batch_[keys_.size()];
    if (!index || !next.sample.parse(record, file_.events.all()[*index])) return false;
    next.event = *index;
    next.time = time;
    keys_.push_back(stacks_.key_of(next.sample, file_.events.all()[*index]));
    return true;
  }

  void add_batch() {
    stacks_.prefetch(keys_);
    for (size_t row = 0; row < keys_.size(); ++row) add_sample(batch_[row], keys_[row]);
    keys_.clear();
  }

  void add_sample(const Queued& queued, Fingerprint key) {
    const PerfSample& sample = queued.sample;
    const PerfEvent& event = file_.events.all()[queued.event];
    std::ranges::fill(values_, 0);
    if (sample.counters.empty()) add_value(queued.event, sample.period);
    for (const auto& [id, total] : sample.counters) {
      // A counter that children inherit has a total for each thread.
      uint64_t& last = last_totals_[{id, event.is_inherited ? sample.tid : 0}];
      const std::optional<size_t> member = file_.events.with_id(id);
      if (member && total > last) add_value(*member, total - last);
      last = total;
    }
    values_.front() = 1;
    builder_.add_sample({stacks_.stack_of(sample, event, key), labels_of(sample, event),
                         event.has(PerfEvent::kTime) ? time_from_start(queued.time) : kNoTime},
                        values_);
    ++sample_count_;
  }

  void add_value(size_t event, uint64_t value) {
    int64_t& sum = values_[type_of_event_[event]];
    sum += static_cast<int64_t>(std::min(value, static_cast<uint64_t>(INT64_MAX - sum)));
  }

  int64_t time_from_start(uint64_t time) {
    // --off-cpu adds its sums at the end, with a time that no clock reaches.
    if (time > INT64_MAX) return kNoTime;
    if (!first_time_) first_time_ = time;
    return builder_.profile().duration_nanos = static_cast<int64_t>(time - *first_time_);
  }

  LabelSetId labels_of(const PerfSample& sample, const PerfEvent& event) {
    Thread& thread = threads_[sample.tid];
    if (thread.labels && thread.pid == sample.pid && thread.cpu == sample.cpu) {
      return *thread.labels;
    }
    std::vector<Label> labels;
    if (event.has(PerfEvent::kThread)) {
      const std::string unnamed = fmt::format(":{}", sample.tid);
      labels = {builder_.text_label("comm", thread.command.empty() ? unnamed : thread.command),
                builder_.number_label("pid", sample.pid), builder_.number_label("tid", sample.tid)};
    }
    if (sample.cpu) labels.push_back(builder_.number_label("cpu", *sample.cpu));
    thread = {thread.command, builder_.labels(labels), sample.pid, sample.cpu};
    return *thread.labels;
  }

  void warn_of_losses(Profile& profile) const {
    // Since Linux 6.0, perf ends with a count of the samples that the kernel has reported as lost.
    const double lost = std::max(lost_records_, lost_samples_);
    if (lost == 0) return;
    const double all = lost + static_cast<double>(sample_count_);
    const std::string share = lost * 100 < all ? "<1" : fmt::format("{:.0f}", lost * 100 / all);
    profile.notes.push_back(fmt::format(
        "perf lost {}% of the samples ({:.0f} of {:.0f}), so totals are too low; record with a "
        "larger buffer (-m) or a lower frequency (-F)",
        share, lost, all));
  }

  Error no_samples() const {
    if (!file_.notes.empty()) return fail("no samples: {}", file_.notes.front());
    return fail("perf recorded no samples{}",
                file_.is_folder ? " in this file; with --threads, open the whole folder" : "");
  }

  const PerfFile& file_;
  PerfHost* host_;
  SkippedRecords skipped_;
  ProfileBuilder builder_;
  PerfMemory memory_;
  PerfUnwinder unwinder_;
  PerfStacks stacks_{memory_, unwinder_, builder_};
  std::unordered_map<int32_t, Thread> threads_;
  std::vector<size_t> type_of_event_;
  std::map<std::pair<uint64_t, int32_t>, uint64_t> last_totals_;  // by counter and thread
  std::array<Queued, kBatchSize> batch_;
  std::vector<Fingerprint> keys_;  // one for each sample in the batch
  std::vector<int64_t> values_;
  std::optional<uint64_t> first_time_;
  int64_t sample_count_ = 0;
  double lost_records_ = 0;
  double lost_samples_ = 0;
};

Result<Profile> read_through_perf(std::string_view bytes, std::string_view reason,
                                  const ReadOptions& options) {
  const Result<PerfScriptOutput> output = options.perf_host != nullptr
                                              ? options.perf_host->run_perf_script(bytes)
                                              : fail("open the output of `perf script`");
  if (!output) return fail("only perf can decode {}: {}", reason, output.error().message);
  if (trim(output->text).empty()) return fail("perf recorded no samples");
  Input text(memory_source(output->text), options.limits);
  TRY_ASSIGN(Profile profile, read_perf_script(text, options));
  TRY(text.status());
  if (!output->warnings.empty()) profile.notes.push_back("perf script: " + output->warnings);
  return profile;
}

}  // namespace

bool is_perf_data(std::string_view head) {
  return head.starts_with("PERFILE2") || head.starts_with("2ELIFREP");
}

Result<Profile> read_perf_data(Input& input, const ReadOptions& options) {
  const std::string_view bytes = input.take_all();
  TRY_ASSIGN(const PerfFile file, open_perf_file(bytes, options));
  if (!file.left_to_perf.empty()) return read_through_perf(bytes, file.left_to_perf, options);
  const auto copies_stacks = [](const PerfEvent& event) {
    return event.has(PerfEvent::kUserStack);
  };
  if (!PerfUnwinder::knows(file.architecture) &&
      std::ranges::any_of(file.events.all(), copies_stacks)) {
    return read_through_perf(bytes, "--call-graph dwarf on that architecture", options);
  }
  return PerfDataReader(file, options).read();
}

}  // namespace profscope
