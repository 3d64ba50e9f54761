// The eventlog of +RTS -l. Each capability writes blocks of its own, so events that depend on
// another capability's wait in a queue; the others are read in the file's order.
#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/ghc/event_queue.h"
#include "profile/formats/ghc/eventlog_decoder.h"
#include "profile/formats/ghc/eventlog_profiles.h"
#include "profile/formats/ghc/scheduler.h"
#include "profile/formats/ghc/span_tracker.h"
#include "profile/formats/ghc/stream.h"
#include "profile/formats/readers.h"
#include "profile/model/event_names.h"

namespace profscope {
namespace {

// In the order of the spark counters' event.
constexpr std::array<std::string_view, 6> kSparkFates = {"created",   "dud",       "overflowed",
                                                         "converted", "collected", "fizzled"};

// All that depends on the order of time. A copy can be closed while the original goes on.
struct OrderedEvents {
  EventQueue queue;
  Scheduler scheduler;
  SpanTracker spans;

  void advance(ProfileBuilder& builder, int64_t time) {
    queue.drain(time, [&](uint16_t capability, const QueuedEvent& event) {
      if (event.tag == EventTag::kUserMessage || event.tag == EventTag::kUserMarker) {
        const Marker marker{
            event.time, scheduler.track_of(builder, capability), id_at<StringId>(event.subject),
            event.tag == EventTag::kUserMarker ? Marker::Kind::kMarker : Marker::Kind::kMessage};
        builder.add_marker(marker);
        spans.read(builder, scheduler, capability, marker);
        return;
      }
      scheduler.apply(builder, capability, event);
      if (event.status == kThreadFinished) spans.forget_thread(event.subject);
    });
  }

  void close(ProfileBuilder& builder, int64_t end, bool is_over) {
    advance(builder, INT64_MAX);
    spans.close(builder, scheduler, end, is_over);
    scheduler.close(builder, end);
  }
};

class EventlogStream : public GhcStream {
 public:
  explicit EventlogStream(const ReadOptions& options) : ordered_{{}, {}, SpanTracker(options)} {
    builder_.add_sample_type({std::string(kSpanType), "nanoseconds"});
  }

  // A capability's next block may hold events from before those that the others have sent. So
  // what is not settled yet is applied to a copy, and applied again next time.
  Profile snapshot() override {
    advance_to_settled_time();
    builder_.snapshot();  // seals the chunks, so that the copy shares them
    ProfileBuilder builder = builder_;
    OrderedEvents ordered = ordered_;
    return close(builder, ordered, decoder_.has_ended());
  }

  void slide(CensusWindow& window) override {
    advance_to_settled_time();
    ordered_.spans.flush(builder_);
    const auto translate = [&](Importer& copy) {
      profiles_.forget_ids();
      ordered_.queue.translate(copy);
      ordered_.scheduler.translate(copy);
      ordered_.spans.translate(copy);
    };
    if (builder_.profile().censuses.empty()) {
      window.slide_by_time(builder_, end_time_, translate);
    } else {
      window.slide(builder_, translate);
    }
  }

  bool has_ended() const override { return decoder_.has_ended(); }

 private:
  void advance_to_settled_time() {
    constexpr size_t kMostWaitingEvents = 500'000;  // an idle capability may never send a block
    ordered_.advance(builder_, ordered_.queue.settled_time());
    if (ordered_.queue.size() > kMostWaitingEvents) ordered_.advance(builder_, INT64_MAX);
  }

  Profile close(ProfileBuilder& builder, OrderedEvents& ordered, bool is_over) const {
    ordered.close(builder, end_time_, is_over);
    builder.profile().duration_nanos = end_time_;
    const SampleType* best = ordered.spans.has_compiler_phases() ? nullptr : profiles_.best_type();
    builder.profile().default_sample_type = best != nullptr ? best->type : kSpanType;
    return std::move(builder).finish();
  }

  Result<Profile> finish_before(std::string_view /*rest*/) override {
    if (!decoder_.has_header()) return fail("the eventlog is cut off in its header");
    std::vector<std::string>& notes = builder_.profile().notes;
    if (!decoder_.has_ended()) {
      notes.push_back(fmt::format(
          "the eventlog is cut off; it is read up to its last whole event, before byte {}{}",
          decoder_.record_offset(),
          profiles_.is_in_census() ? ", without the census that may be half written" : ""));
    } else if (has_trailing_bytes_) {
      notes.emplace_back("the data after the end of the eventlog is ignored");
    }
    return close(builder_, ordered_, true);
  }

  Result<size_t> consume(std::string_view bytes) override {
    std::string_view rest = bytes;
    for (LogEvent event; decoder_.next(rest, event);) {
      EventFields fields(event.payload);
      if (const Status status = read(event, fields); !status || fields.is_short()) {
        return fail("byte {}: event of type {}: {}", decoder_.record_offset(),
                    static_cast<int>(event.tag),
                    status ? "it is too short for its fields" : status.error().message);
      }
    }
    TRY(decoder_.status());
    ordered_.scheduler.expect_gc_stats(decoder_.declares(EventTag::kGcStats));
    if (!decoder_.has_ended()) return bytes.size() - rest.size();
    profiles_.end_census();
    has_trailing_bytes_ |= !rest.empty();
    return bytes.size();
  }

  Status read(const LogEvent& event, EventFields& fields) {
    if (event.tag != EventTag::kBlockMarker) end_time_ = std::max(end_time_, event.time);
    if (event.tag >= EventTag::kHeapProfileBegin) return profiles_.read(event, fields);
    const auto enqueue = [&](uint32_t subject = 0, uint16_t status = 0) {
      ordered_.queue.push(event.capability, {event.time, subject, status, event.tag});
    };
    switch (event.tag) {
      case EventTag::kRunThread:
        enqueue(fields.word<uint32_t>());
        break;
      case EventTag::kStopThread: {
        const auto thread = fields.word<uint32_t>();
        enqueue(thread, fields.word<uint16_t>());
        break;
      }
      case EventTag::kGcStart:
      case EventTag::kGcEnd:
        enqueue();
        break;
      case EventTag::kGcStats:
        fields.take(kCapsetSize);
        enqueue(fields.word<uint16_t>());
        break;
      case EventTag::kUserMessage:
      case EventTag::kUserMarker:
        enqueue(index_of(builder_.string(fields.text())));
        break;
      case EventTag::kMigrateThread:
        fields.take(sizeof(uint32_t));
        ordered_.queue.expect(fields.word<uint16_t>());
        break;
      default:
        read_in_any_order(event, fields);
    }
    return {};
  }

  void read_in_any_order(const LogEvent& event, EventFields& fields) {
    switch (event.tag) {
      case EventTag::kThreadLabel: {
        const auto thread = fields.word<uint32_t>();
        return ordered_.scheduler.label_thread(builder_, thread, fields.text());
      }
      case EventTag::kHeapSize:
      case EventTag::kHeapLive:
        fields.take(kCapsetSize);
        return add_reading(event.time,
                           event.tag == EventTag::kHeapSize ? "heap size" : "live bytes",
                           fields.word<uint64_t>(), "bytes");
      case EventTag::kSparkCounters:
        return read_sparks(event, fields);
      case EventTag::kRtsIdentifier:
        return read_comment("Runtime: ", fields);
      case EventTag::kProgramArguments:
        return read_comment(kJobComment, fields);
      case EventTag::kWallClockTime:
        return read_wall_clock(event.time, fields);
      default:
        return;
    }
  }

  void add_reading(int64_t time, std::string_view name, uint64_t value, std::string_view unit) {
    builder_.add_reading({time, static_cast<int64_t>(std::min(value, kMaxHeapBytes)),
                          builder_.string(name), builder_.string(unit)});
  }

  void read_sparks(const LogEvent& event, EventFields& fields) {
    auto& counted = spark_counts_[event.capability];
    for (size_t fate = 0; fate < kSparkFates.size(); ++fate) {
      const auto count = fields.word<uint64_t>();
      if (count <= counted[fate]) continue;
      add_reading(event.time, std::string(kSparksPrefix).append(kSparkFates[fate]),
                  count - counted[fate], "count");
      counted[fate] = count;
    }
  }

  void read_comment(std::string_view prefix, EventFields& fields) {
    fields.take(kCapsetSize);
    std::string comment(prefix);
    while (!fields.rest().empty()) comment.append(fields.text()).append(" ");
    std::vector<std::string>& comments = builder_.profile().comments;
    std::erase_if(comments, [&](const std::string& known) { return known.starts_with(prefix); });
    comments.emplace_back(trim(comment));
  }

  void read_wall_clock(int64_t time, EventFields& fields) {
    fields.take(kCapsetSize);
    const auto seconds = fields.word<uint64_t>();
    const auto nanoseconds = fields.word<uint32_t>();
    if (seconds > UINT32_MAX) return;
    builder_.profile().time_nanos =
        static_cast<int64_t>(seconds) * 1'000'000'000 + nanoseconds - time;
  }

  static constexpr size_t kCapsetSize = sizeof(uint32_t);

  ProfileBuilder builder_;
  EventlogDecoder decoder_;
  EventlogProfiles profiles_{builder_};
  OrderedEvents ordered_;
  std::map<uint16_t, std::array<uint64_t, kSparkFates.size()>> spark_counts_;
  int64_t end_time_ = 0;
  bool has_trailing_bytes_ = false;
};

}  // namespace

std::unique_ptr<GhcStream> make_eventlog_stream(const ReadOptions& options) {
  return std::make_unique<EventlogStream>(options);
}

bool is_ghc_eventlog(std::string_view head) { return head.starts_with("hdrbhetb"); }

Result<Profile> read_ghc_eventlog(Input& input, const ReadOptions& options) {
  return EventlogStream(options).read_all(input);
}

}  // namespace profscope
