// Java Flight Recorder files: which events are read, and what each of them measures.
#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/jfr/chunk.h"
#include "profile/formats/jfr/constants.h"
#include "profile/formats/jfr/recording.h"
#include "profile/formats/jfr/sampling.h"
#include "profile/formats/readers.h"
#include "profile/formats/skipped_records.h"

namespace profscope::jfr {
namespace {

struct StackCounts {
  int64_t all = 0;
  int64_t truncated = 0;
};

// What the chunks of a file add to.
struct FileState {
  Recording recording;
  StackBudget budget;
  SkippedRecords skipped;
  int64_t start_nanos = 0;
  int64_t event_count = 0;
  std::map<std::string_view, StackCounts> stacks;  // by kind of event
  double lost_bytes = 0;
  double lost_samples = 0;
  std::set<std::string> notes;
};

class ChunkReader {
 public:
  ChunkReader(const Chunk& chunk, FileState& file)
      : chunk_(chunk),
        file_(file),
        builder_(file.recording.builder()),
        sampling_(chunk),
        constants_(builder_, file.budget) {}

  Status read() {
    std::unordered_map<const Type*, const Handler*> handlers;
    return chunk_.for_each_event([&](const Event& event) -> Status {
      const auto [known, is_new] = handlers.try_emplace(event.type);
      if (is_new && event.type != nullptr) known->second = find_handler(event.type->name);
      const Handler* const handler = known->second;
      ++file_.event_count;
      if (handler == nullptr && event.type != nullptr) return {};
      if (!event.is_whole()) {
        file_.skipped.add(fail("byte {}: it is too short, or of an unknown type", event.offset));
        return {};
      }
      const Status added = (this->*handler->read)(chunk_.value_of(event), handler->source);
      return added ? added : fail("byte {}: {}", event.offset, added.error().message);
    });
  }

 private:
  struct Handler {
    Source source;
    Status (ChunkReader::*read)(Value event, const Source& source);
  };

  static const Handler* find_handler(std::string_view event) {
    using enum Measure;
    static constexpr Handler kHandlers[] = {
        {{"jdk.CPUTimeSample", kCpu, 0}, &ChunkReader::cpu_time_sample},
        {{"datadog.ExecutionSample", kCpu, 1}, &ChunkReader::cpu_sample},
        {{"jdk.ExecutionSample", kCpu, 2}, &ChunkReader::execution_sample},
        {{"profiler.WallClockSample", kWall}, &ChunkReader::wall_sample},
        {{"datadog.MethodSample", kWall}, &ChunkReader::wall_sample},
        {{"jdk.NativeMethodSample", kNative}, &ChunkReader::native_sample},
        {{"jdk.ObjectAllocationInNewTLAB", kAllocation, 0}, &ChunkReader::allocation},
        {{"jdk.ObjectAllocationOutsideTLAB", kAllocation, 0}, &ChunkReader::allocation},
        {{"datadog.ObjectSample", kAllocation, 1}, &ChunkReader::weighted_allocation},
        {{"jdk.ObjectAllocationSample", kAllocation, 2}, &ChunkReader::weighted_allocation},
        {{"jdk.JavaMonitorEnter", kContention}, &ChunkReader::contention},
        {{"jdk.ThreadPark", kContention}, &ChunkReader::contention},
        {{"profiler.NativeLock", kContention}, &ChunkReader::contention},
        {{"profiler.Malloc", kMalloc, 0}, &ChunkReader::malloc_call},
        {{"datadog.NativeMemoryAllocation", kMalloc, 1}, &ChunkReader::weighted_allocation},
        {{"profiler.Free"}, &ChunkReader::free_call},
        {{"jdk.GCPhasePause"}, &ChunkReader::pause},
        {{"jdk.GarbageCollection"}, &ChunkReader::collection},
        {{"jdk.DataLoss"}, &ChunkReader::loss},
        {{"jdk.CPUTimeSamplesLost"}, &ChunkReader::loss},
    };
    for (const Handler& handler : kHandlers) {
      if (handler.source.event == event) return &handler;
    }
    return nullptr;
  }

  Status cpu_time_sample(Value event, const Source& source) {
    return add(event, source, nanos(event["samplingPeriod"]));
  }

  Status execution_sample(Value event, const Source& source) {
    if (!sampling_.is_wall_sample(event)) return cpu_sample(event, source);
    return wall_sample(event, {source.event, Measure::kWall});
  }

  Status cpu_sample(Value event, const Source& source) {
    const std::optional<int64_t> period = sampling_.cpu_period(event["startTime"].number());
    if (!period && !std::exchange(has_noted_period_, true)) {
      const std::string counted = sampling_.counted_event();
      file_.notes.insert(counted.empty()
                             ? "there is no cpu type, as the sampling period was not recorded; "
                               "enable jdk.ActiveSetting"
                             : fmt::format("the samples count {}, not CPU time", quote(counted)));
    }
    return add(event, source, weighted(event, period));
  }

  // One event stands for a row of samples of an idle thread. They are spread out again, so that a
  // time range gets its share.
  Status wall_sample(Value event, const Source& source) {
    constexpr int64_t kLongestRow = 10'000;  // async-profiler stops at 1,000
    const Value samples = event["samples"];
    const int64_t count = samples ? samples.number() : 1;
    if (count < 0 || count > kLongestRow) return fail("an event claims {} samples", count);
    const std::optional<int64_t> period = sampling_.wall_period();
    const int64_t recorded_span = nanos(event["timeSpan"]);
    const int64_t step =
        recorded_span > 0 && count > 1 ? recorded_span / (count - 1) : period.value_or(0);
    constants_.add_state(event["state"], labels_);
    TRY_ASSIGN(SampleKey key, key_of(event, source));
    for (int64_t left = count; left > 0 && key.time <= INT64_MAX - step; --left, key.time += step) {
      file_.recording.add_sample(source, key, weighted(event, period));
    }
    return {};
  }

  // The thread may be running or asleep, so this is not CPU time.
  Status native_sample(Value event, const Source& source) { return add(event, source, {}); }

  // An object that needed a new allocation buffer stands for all that fill it.
  Status allocation(Value event, const Source& source) {
    constants_.add_class(event["objectClass"], labels_);
    return add(event, source,
               std::max({event["tlabSize"].number(), event["allocationSize"].number(),
                         sampling_.allocation_interval}));
  }

  // The JDK's weight is in bytes, and Datadog's multiplies the size.
  Status weighted_allocation(Value event, const Source& source) {
    constants_.add_class(event["objectClass"], labels_);
    const Value size = event["size"];
    return add(event, source, weighted(event, size ? size.number() : 1));
  }

  Status contention(Value event, const Source& source) {
    labels_.push_back(
        builder_.text_label("event", source.event.substr(source.event.find('.') + 1)));
    constants_.add_class(event["monitorClass"], labels_);
    constants_.add_class(event["parkedClass"], labels_);
    return add(event, source, nanos(event["duration"]));
  }

  Status malloc_call(Value event, const Source& source) {
    const int64_t size = std::max(event["size"].number(), sampling_.malloc_interval);
    TRY_ASSIGN(const SampleKey key, key_of(event, source));
    file_.recording.add_sample(source, key, size);
    file_.recording.add_malloc(event["address"].number(), key, size);
    return {};
  }

  Status free_call(Value event, const Source&) {
    file_.recording.add_free(event["address"].number(), time_of(event));
    return {};
  }

  Status pause(Value event, const Source&) {
    const int64_t start = time_of(event);
    file_.recording.add_pause(event["gcId"].number(), start, start + nanos(event["duration"]));
    return {};
  }

  Status collection(Value event, const Source&) {
    file_.recording.name_collection(
        event["gcId"].number(), fmt::format("{}: {}", event["name"].text(), event["cause"].text()));
    return {};
  }

  Status loss(Value event, const Source&) {
    file_.lost_bytes += event["amount"].real();
    file_.lost_samples += event["lostSamples"].real();
    return {};
  }

  Status add(Value event, const Source& source, std::optional<int64_t> amount) {
    TRY_ASSIGN(const SampleKey key, key_of(event, source));
    file_.recording.add_sample(source, key, amount);
    return {};
  }

  // Takes the labels gathered so far.
  Result<SampleKey> key_of(Value event, const Source& source) {
    const Value sampled = event["sampledThread"];
    constants_.add_thread(sampled ? sampled : event["eventThread"], labels_);
    for (const auto& [field, key] :
         {std::pair("spanId", "span id"), std::pair("localRootSpanId", "local root span id")}) {
      const int64_t id = event[field].number();
      if (id != 0) labels_.push_back(builder_.number_label(key, id));
    }
    const LabelSetId labels = builder_.labels(labels_);
    labels_.clear();
    TRY_ASSIGN(const KnownStack stack, constants_.stack(event["stackTrace"]));
    StackCounts& counts = file_.stacks[source.event];
    ++counts.all;
    counts.truncated += stack.is_truncated ? 1 : 0;
    return SampleKey{stack.id, labels, time_of(event)};
  }

  // A wait may have begun before the recording.
  int64_t time_of(Value event) const {
    const ChunkHeader& header = chunk_.header();
    return std::max<int64_t>(0, header.start_nanos - file_.start_nanos +
                                    header.nanos_since_start(event["startTime"].number()));
  }

  int64_t nanos(Value ticks) const {
    return std::max<int64_t>(0, chunk_.header().nanos_of(ticks.real()));
  }

  static std::optional<int64_t> weighted(Value event, std::optional<int64_t> amount) {
    const Value weight = event["weight"];
    return weight && amount ? bounded(weight.real() * static_cast<double>(*amount)) : amount;
  }

  const Chunk& chunk_;
  FileState& file_;
  ProfileBuilder& builder_;
  Sampling sampling_;
  Constants constants_;
  std::vector<Label> labels_;
  bool has_noted_period_ = false;
};

void add_notes(const FileState& file, std::vector<std::string>& notes) {
  notes.insert(notes.end(), file.notes.begin(), file.notes.end());
  if (file.lost_bytes > 0) {
    notes.push_back(fmt::format(
        "the JVM dropped {:.0f} bytes of events, so totals are too low; record with a larger "
        "-XX:FlightRecorderOptions:memorysize",
        file.lost_bytes));
  }
  if (file.lost_samples > 0) {
    notes.push_back(
        fmt::format("the JVM lost {:.0f} CPU samples, so totals are too low", file.lost_samples));
  }
  std::vector<std::string> shares;
  for (const auto& [event, counts] : file.stacks) {
    const int64_t percent = counts.truncated * 100 / counts.all;
    if (percent > 0) shares.push_back(fmt::format("{}% of {}", percent, event));
  }
  if (!shares.empty()) {
    notes.push_back(fmt::format(
        "some stacks lack their outer frames and are under (truncated): {}; record with "
        "-XX:FlightRecorderOptions:stackdepth=2048",
        join(shares, ", ")));
  }
}

Result<Profile> read_chunks(const Chunks& chunks, const ReadOptions& options) {
  FileState file{.budget = StackBudget(options.limits),
                 .skipped = SkippedRecords(options, "events")};
  // Two profilers in one JVM each write chunks, which then overlap in time.
  file.start_nanos = std::ranges::min(chunks.headers, {}, &ChunkHeader::start_nanos).start_nanos;
  int64_t end_nanos = 0;
  for (const ChunkHeader& header : chunks.headers) {
    Chunk chunk(header);
    TRY(chunk.open());
    TRY(ChunkReader(chunk, file).read());
    end_nanos = std::max(end_nanos, header.start_nanos + header.duration_nanos);
  }
  Profile profile = std::move(file.recording).finish();
  profile.time_nanos = file.start_nanos;
  profile.duration_nanos = end_nanos - file.start_nanos;
  TRY(file.skipped.report(file.event_count, profile));
  if (profile.sample_types.empty()) {
    return fail("no samples: {}", chunks.cut.empty()
                                      ? "the recording has no CPU, wall-clock, allocation or lock "
                                        "events; record for longer, or with settings=profile"
                                      : chunks.cut);
  }
  if (!chunks.cut.empty()) {
    profile.notes.push_back(chunks.cut + "; the events up to its last flush were read");
  }
  add_notes(file, profile.notes);
  return profile;
}

}  // namespace
}  // namespace profscope::jfr

namespace profscope {

bool is_jfr(std::string_view head) { return head.starts_with(jfr::kMagic); }

Result<Profile> read_jfr(Input& input, const ReadOptions& options) {
  TRY_ASSIGN(const jfr::Chunks chunks, jfr::find_chunks(input.take_all()));
  return jfr::read_chunks(chunks, options);
}

}  // namespace profscope
