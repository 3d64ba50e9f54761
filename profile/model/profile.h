// The one model that every format lands in. See docs/architecture.md.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/copy_on_write.h"
#include "profile/base/table.h"
#include "profile/model/labels.h"
#include "profile/model/samples.h"
#include "profile/model/stacks.h"
#include "profile/model/strings.h"

namespace profscope {

enum class MappingId : uint32_t {};
enum class FunctionId : uint32_t {};
enum class TrackId : uint32_t {};

// In a profile that is no comparison, everything is on the "after" side.
enum class Side : uint8_t { kAfter, kBefore };
inline constexpr Side kSides[] = {Side::kAfter, Side::kBefore};

template <class Value>
struct BySide {
  Value after{};
  Value before{};

  Value& operator[](Side side) { return side == Side::kAfter ? after : before; }
  const Value& operator[](Side side) const { return side == Side::kAfter ? after : before; }
  BySide& operator+=(const BySide& other) {
    after += other.after;
    before += other.before;
    return *this;
  }
};

// A recording that samples came from. A merge adds up the samples of equal runs, and no others.
struct Run {
  std::string name{};  // empty unless the run was to be kept apart
  Side side = Side::kAfter;
  bool is_trial = false;  // it is one repetition of the work: trials are averaged, not summed
  double operations = 0;  // how much work a trial did; 0 if unknown
  bool operator==(const Run&) const = default;
};

struct SampleType {
  std::string type{};
  std::string unit{};
  // A gauge's samples add up within one census, never across two. Others are counters.
  bool is_gauge = false;
  // Values are fixed point with this many decimal places.
  int decimals = 0;
};

// `file_id` in the three structs below is the ID that the file gave, which -raw shows.

struct Mapping {
  uint64_t file_id = 0;
  uint64_t start = 0;
  uint64_t limit = 0;
  uint64_t offset = 0;
  StringId file{};
  StringId build_id{};
  bool has_functions = false;
  bool has_filenames = false;
  bool has_line_numbers = false;
  bool has_inline_frames = false;
};

struct Function {
  uint64_t file_id = 0;
  StringId name{};
  StringId system_name{};
  StringId file{};
  int64_t start_line = 0;
};

struct Line {
  FunctionId function{};
  int64_t line = 0;
  int64_t column = 0;
  bool operator==(const Line&) const = default;
};

struct Location {
  uint64_t file_id = 0;
  uint64_t address = 0;
  MappingId mapping = kNone<MappingId>;
  uint32_t first_line = 0;  // in Profile::lines
  uint32_t line_count = 0;  // 0 until it is symbolized
  bool is_folded = false;
};

using LocationTable = Table<LocationId, Location, SharedVector<Location>>;

// One instant at which the gauges were read. Its samples carry exactly its time.
struct Census {
  int64_t time = 0;
  bool failed = false;  // the reading could not be taken: a gap, not a zero
};

// A row of the timeline.
struct Track {
  enum class Kind : uint8_t { kThread, kProcessor, kSpans };
  StringId name{};
  Kind kind = Kind::kThread;
  StringId thread{};  // the value of the thread label on its samples, as text, if it has any
  RunId run = RunId::kFirst;
};

// Two intervals of one track either nest or do not overlap.
struct Interval {
  enum class Kind : uint8_t { kSpan, kRunning, kGc, kBlocked, kIdle };
  int64_t start = 0;
  int64_t end = 0;
  TrackId track{};
  StringId name{};
  LabelSetId labels{};
  Kind kind = Kind::kSpan;
};

struct Marker {
  enum class Kind : uint8_t { kMarker, kMessage };  // charts draw markers; lists show both
  int64_t time = 0;
  TrackId track = kNone<TrackId>;
  StringId name{};
  Kind kind = Kind::kMarker;
};

// A point of a named series that has no stacks, such as the heap's size.
struct Reading {
  int64_t time = 0;
  int64_t value = 0;
  StringId name{};
  StringId unit{};
};

// In no particular order.
struct EventChunk {
  std::vector<Interval> intervals;
  std::vector<Marker> markers;
  std::vector<Reading> readings;
};

// The numeric label that the time column was read from: number * scale = origin + time.
struct TimeLabel {
  StringId key{};
  StringId unit{};
  int64_t scale = 1;
  int64_t origin = 0;

  Label at(int64_t time) const { return Label::of_number(key, (origin + time) / scale, unit); }
};

// The text of a source file that came with the profile, as in a JavaScript source map.
struct EmbeddedSource {
  std::string container;  // the local file that held it
  std::string text;
};
using EmbeddedSources = std::map<std::string, std::shared_ptr<const EmbeddedSource>>;  // by path

// A copy shares the chunks, and the largest tables until it changes them. Queries take it as const.
struct Profile {
  std::vector<SampleType> sample_types;
  std::string default_sample_type;
  SampleType period_type;
  int64_t period = 0;
  int64_t time_nanos = 0;  // since the epoch; 0 if unknown
  int64_t duration_nanos = 0;
  int64_t before_duration_nanos = 0;  // the part of it that a comparison's "before" side recorded
  std::vector<std::string> comments;
  std::string doc_url;
  std::string drop_frames;
  std::string keep_frames;
  EmbeddedSources embedded_sources;

  StringTable strings;
  Table<MappingId, Mapping> mappings;  // the main binary first
  Table<FunctionId, Function, SharedVector<Function>> functions;
  LocationTable locations;
  SharedVector<Line> lines;
  LabelSetTable label_sets;
  StackTable stacks;  // some may be unused
  Table<RunId, Run> runs = Table<RunId, Run>(1);
  std::vector<std::shared_ptr<const SampleChunk>> chunks;

  std::optional<TimeLabel> time_label;
  int64_t start_time = 0;           // of the time axis: -window has dropped what came earlier
  bool time_is_sample_end = false;  // otherwise a sample's time is when it began
  std::vector<Census> censuses;     // times strictly increase
  Table<TrackId, Track> tracks;
  std::vector<std::shared_ptr<const EventChunk>> events;

  bool normalized = false;         // each sample was scaled, as pprof's -normalize does
  std::vector<std::string> notes;  // what the user should know about how it was read

  std::string_view text(StringId id) const { return strings[id]; }
  // The innermost inlined function first.
  std::span<const Line> lines_of(LocationId id) const {
    return {lines.data() + locations[id].first_line, locations[id].line_count};
  }
  // `new_lines` must not point into this profile.
  void set_lines(LocationId id, std::span<const Line> new_lines);

  size_t sample_count() const;
  bool has_times() const;  // on any sample, census or event
  // The end of the time axis: past every sample, census and event.
  int64_t end_time() const;

  Side side_of(RunId run) const { return runs[run].side; }
  bool is_comparison() const;  // whether any run is on the "before" side
  bool has_trials() const;
  RunId find_or_add_run(Run run);
};

}  // namespace profscope
