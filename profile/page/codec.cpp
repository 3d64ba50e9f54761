#include "profile/page/codec.h"

#include <bit>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "profile/model/base_label.h"
#include "profile/model/builder.h"
#include "profile/model/edit.h"
#include "profile/page/wire.h"

namespace profscope {
namespace {

constexpr std::string_view kPageDataMagic = "profscope profile";
constexpr uint64_t kPageDataVersion = 3;

// A `code_` function writes or reads, by its wire. Each unpacks its struct whole, so that a field
// added to the model and not to the encoding fails the build.

void code_sample_type(auto& wire, auto& row) {
  auto& [type, unit, is_gauge, decimals] = row;
  wire(type, unit, is_gauge, decimals);
  wire.check(decimals >= 0 && decimals <= 18, "a number of decimals that is out of range");
}

void code_label(auto& wire, auto& row, const Profile& profile) {
  auto& [key, text, unit, number] = row;
  wire.id(key, profile.strings);
  wire.id(text, profile.strings);
  wire.id(unit, profile.strings);
  wire(number);
}

void code_mapping(auto& wire, auto& row, const Profile& profile) {
  auto& [file_id, start, limit, offset, file, build_id, functions, files, lines, inlines] = row;
  wire(file_id, start, limit, offset, functions, files, lines, inlines);
  wire.id(file, profile.strings);
  wire.id(build_id, profile.strings);
}

void code_functions(auto& wire, auto& profile) {
  uint64_t last_id = 0;
  wire.rows(profile.functions, [&](auto& row) {
    auto& [file_id, name, system_name, file, start_line] = row;
    wire.delta(file_id, last_id);
    wire.id(name, profile.strings);
    wire.id(system_name, profile.strings);
    wire.id(file, profile.strings);
    wire(start_line);
  });
}

void code_locations(auto& wire, auto& profile) {
  wire.rows(profile.lines, [&](auto& row) {
    auto& [function, line, column] = row;
    wire.id(function, profile.functions);
    wire(line, column);
  });
  uint64_t last_id = 0;
  uint64_t last_address = 0;
  uint64_t last_line = 0;
  wire.rows(profile.locations, [&](auto& row) {
    auto& [file_id, address, mapping, first_line, line_count, is_folded] = row;
    wire.delta(file_id, last_id);
    wire.delta(address, last_address);
    wire.optional_id(mapping, profile.mappings);
    wire.delta(first_line, last_line);
    wire(line_count, is_folded);
    wire.check(uint64_t{first_line} + line_count <= profile.lines.size(), "a dangling line");
  });
}

void code_time_label(auto& wire, auto& row, const Profile& profile) {
  auto& [key, unit, scale, origin] = row;
  wire.id(key, profile.strings);
  wire.id(unit, profile.strings);
  wire(scale, origin);
  wire.check(scale > 0, "a time scale that is not positive");
}

// The parts that the model keeps in other shapes than plain rows have a function for each wire.

void code_interned(WireWriter& wire, const Profile& profile) {
  wire.number(profile.strings.size());
  for (const StringId id : profile.strings.ids()) wire(profile.text(id));
  wire.number(profile.label_sets.size());
  for (const LabelSetId id : profile.label_sets.ids()) {
    wire.rows(profile.label_sets[id], [&](const Label& row) { code_label(wire, row, profile); });
  }
  wire(profile.time_label.has_value());
  if (profile.time_label) code_time_label(wire, *profile.time_label, profile);
}

void code_interned(WireReader& wire, Profile& profile) {
  uint32_t next = 0;
  wire.repeat([&] {
    std::string_view text;
    wire(text);
    wire.check(index_of(profile.strings.intern(text)) == next++, "a repeated string");
  });
  next = 0;
  std::vector<Label> labels;
  wire.repeat([&] {
    labels.clear();
    wire.rows(labels, [&](Label& row) { code_label(wire, row, profile); });
    wire.check(index_of(profile.label_sets.intern(labels)) == next++, "a repeated label set");
  });
  bool has_time_label = false;
  wire(has_time_label);
  if (has_time_label) code_time_label(wire, profile.time_label.emplace(), profile);
}

void code_stacks(WireWriter& wire, const Profile& profile) {
  wire.number(profile.stacks.size());
  for (const StackId id : profile.stacks.ids()) {
    wire.rows(profile.stacks[id], [&](LocationId location) { wire.number(index_of(location)); });
  }
}

template <class Take>
void read_stacks(WireReader& wire, const Profile& profile, Take take) {
  std::vector<LocationId> stack;
  wire.repeat([&] {
    stack.clear();
    wire.rows(stack, [&](LocationId& location) { wire.id(location, profile.locations); });
    take(stack);
  });
}

void code_stacks(WireReader& wire, Profile& profile) {
  read_stacks(wire, profile, [&](const auto& stack) { profile.stacks.add(stack); });
}

template <class Value>
void code_column(WireWriter& wire, const Column<Value>& column, auto code_value) {
  wire.rows(column.to_vector(), code_value);
}

template <class Value>
void code_column(WireReader& wire, Column<Value>& column, auto code_value) {
  std::vector<Value> values;
  wire.rows(values, code_value);
  column = Column<Value>(values);
}

template <class Chunk>
const Chunk& chunk_to_code(WireWriter&, const std::shared_ptr<const Chunk>& slot) {
  return *slot;
}

template <class Chunk>
Chunk& chunk_to_code(WireReader&, std::shared_ptr<const Chunk>& slot) {
  const auto chunk = std::make_shared<Chunk>();
  slot = chunk;
  return *chunk;
}

void code_chunk(auto& wire, auto& chunk, const Profile& profile) {
  auto& [stacks, labels, times, runs, values] = chunk;
  const auto code = [&, &first = stacks](auto& column, auto code_value) {
    code_column(wire, column, code_value);
    wire.check(column.size() == first.size(), "sample columns of different lengths");
  };
  code(stacks, [&](auto& stack) { wire.id(stack, profile.stacks); });
  code(labels, [&](auto& set) { wire.id(set, profile.label_sets); });
  uint64_t last_time = 0;
  code(times, [&](auto& time) { wire.delta(time, last_time); });
  code(runs, [&](auto& run) { wire.id(run, profile.runs); });
  wire.rows(values, [&](auto& column) { code(column, [&](auto& value) { wire(value); }); });
  wire.check(values.size() == profile.sample_types.size(), "a sample type with no column");
  wire.check(stacks.size() > 0, "a chunk with no samples");
}

void code_real(WireWriter& wire, double value) { wire(std::bit_cast<uint64_t>(value)); }

void code_real(WireReader& wire, double& value) {
  uint64_t bits = 0;
  wire(bits);
  value = std::bit_cast<double>(bits);
}

void code_samples(auto& wire, auto& profile, uint64_t version) {
  wire.rows(profile.runs, [&](auto& row) {
    auto& [name, side, is_trial, operations] = row;
    wire(name);
    wire.choice(side, Side::kBefore);
    if (version < 3) return;
    wire(is_trial);
    code_real(wire, operations);
    wire.check(operations == 0 || (operations >= 1 && std::isfinite(operations)),
               "a count of operations that is out of range");
  });
  wire.check(!profile.runs.empty(), "a profile with no run");
  code_stacks(wire, profile);
  wire.rows(profile.chunks,
            [&](auto& slot) { code_chunk(wire, chunk_to_code(wire, slot), profile); });
}

// Version 1 had no runs, spelled out each sample's stack, and wrote the values row by row.
void read_samples_of_version_1(WireReader& wire, Profile& profile, uint64_t /*version*/) {
  ProfileBuilder builder;
  builder.profile().sample_types = profile.sample_types;
  const size_t width = profile.sample_types.size();
  wire.repeat([&] {
    std::vector<StackId> stacks;
    std::vector<int64_t> values;
    std::vector<LabelSetId> labels;
    std::vector<int64_t> times;
    read_stacks(wire, profile, [&](const auto& stack) { stacks.push_back(builder.stack(stack)); });
    wire.rows(values, [&](int64_t& value) { wire(value); });
    wire.rows(labels, [&](LabelSetId& set) { wire.id(set, profile.label_sets); });
    uint64_t last_time = 0;
    wire.rows(times, [&](int64_t& time) { wire.delta(time, last_time); });
    if (times.empty()) times.assign(stacks.size(), kNoTime);
    wire.check(labels.size() == stacks.size() && times.size() == stacks.size() &&
                   values.size() == uint64_t{stacks.size()} * width,
               "sample columns of different lengths");
    for (size_t row = 0; row < stacks.size() && wire.status(); ++row) {
      builder.add_sample({stacks[row], labels[row], times[row]},
                         {values.data() + row * width, width});
    }
  });
  Profile read = std::move(builder).finish();
  profile.stacks = std::move(read.stacks);
  profile.chunks = std::move(read.chunks);
  profile.runs.add({});
}

// In version 1, labels told the runs of merged event logs apart, and the sides of a comparison.
void find_runs_of_version_1(Profile& profile) {
  const StringId file_key = profile.strings.find("file");
  if (!profile.tracks.empty() && file_key != kNone<StringId>) {
    Table<LabelSetId, RunId> runs;
    for (const LabelSetId set : profile.label_sets.ids()) {
      const Label* file = profile.label_sets.find(set, file_key);
      runs.add(profile.find_or_add_run({std::string(file ? profile.text(file->text) : "")}));
    }
    edit_chunks(profile, [&](SampleChunk& chunk) {
      chunk.runs = chunk.runs.map([&](RunId, size_t row) { return runs[chunk.labels[row]]; });
    });
    for (const auto& chunk : profile.events) {
      for (const Interval& row : chunk->intervals) profile.tracks[row.track].run = runs[row.labels];
    }
  }
  read_base_labels(profile);
}

void code_tracks_and_censuses(auto& wire, auto& profile, uint64_t version) {
  wire.rows(profile.tracks, [&](auto& row) {
    auto& [name, kind, thread, run] = row;
    wire.id(name, profile.strings);
    wire.choice(kind, Track::Kind::kSpans);
    wire.id(thread, profile.strings);
    if (version > 1) wire.id(run, profile.runs);
  });
  int64_t last_time = kNoTime;
  wire.rows(profile.censuses, [&](auto& row) {
    auto& [time, failed] = row;
    wire(time, failed);
    wire.check(std::exchange(last_time, time) < time, "a census that is out of order");
  });
}

void code_events(auto& wire, auto& chunk, const Profile& profile) {
  auto& [intervals, markers, readings] = chunk;
  uint64_t last_time = 0;
  wire.rows(intervals, [&](auto& row) {
    auto& [start, end, track, name, labels, kind] = row;
    wire.delta(start, last_time);
    wire.delta(end, last_time);
    wire.check(start <= end, "an interval that ends before it starts");
    wire.id(track, profile.tracks);
    wire.id(name, profile.strings);
    wire.id(labels, profile.label_sets);
    wire.choice(kind, Interval::Kind::kIdle);
  });
  wire.rows(markers, [&](auto& row) {
    auto& [time, track, name, kind] = row;
    wire.delta(time, last_time);
    wire.optional_id(track, profile.tracks);
    wire.id(name, profile.strings);
    wire.choice(kind, Marker::Kind::kMessage);
  });
  wire.rows(readings, [&](auto& row) {
    auto& [time, value, name, unit] = row;
    wire.delta(time, last_time);
    wire(value);
    wire.id(name, profile.strings);
    wire.id(unit, profile.strings);
  });
}

// A table comes after those that its IDs point into.
void code_profile(auto& wire, auto& profile, uint64_t version, auto code_its_samples) {
  auto& [sample_types, default_sample_type, period_type, period, time_nanos, duration_nanos,
         before_duration_nanos, comments, doc_url, drop_frames, keep_frames, embedded_sources,
         strings, mappings, functions, locations, lines, label_sets, stacks, runs, chunks,
         time_label, start_time, time_is_sample_end, censuses, tracks, events, normalized, notes] =
      profile;
  wire.rows(sample_types, [&](auto& row) { code_sample_type(wire, row); });
  code_sample_type(wire, period_type);
  wire(default_sample_type, period, time_nanos, duration_nanos, doc_url, drop_frames, keep_frames,
       time_is_sample_end, normalized);
  if (version > 2) wire(before_duration_nanos, start_time);
  wire.check(start_time >= 0 && start_time < INT64_MAX, "a start time that is out of range");
  wire.rows(comments, [&](auto& text) { wire(text); });
  wire.rows(notes, [&](auto& text) { wire(text); });

  code_interned(wire, profile);
  wire.rows(mappings, [&](auto& row) { code_mapping(wire, row, profile); });
  code_functions(wire, profile);
  code_locations(wire, profile);
  code_its_samples(wire, profile, version);
  code_tracks_and_censuses(wire, profile, version);
  wire.rows(events, [&](auto& slot) { code_events(wire, chunk_to_code(wire, slot), profile); });
}

}  // namespace

std::string encode_profile(const Profile& profile) {
  WireWriter wire;
  wire(kPageDataMagic, kPageDataVersion);
  code_profile(wire, profile, kPageDataVersion, code_samples<WireWriter, const Profile>);
  return wire.take();
}

Result<Profile> decode_profile(std::string_view bytes) {
  WireReader wire(bytes);
  std::string_view magic;
  uint64_t version = 0;
  wire(magic, version);
  TRY(wire.status());
  if (magic != kPageDataMagic) return fail("it is not a profile");
  if (version < 1 || version > kPageDataVersion) {
    return fail("it has version {}, and this profscope reads versions up to {}", version,
                kPageDataVersion);
  }
  Profile profile{.runs = {}};
  code_profile(wire, profile, version,
               version == 1 ? read_samples_of_version_1 : code_samples<WireReader, Profile>);
  wire.check(wire.at_end(), "bytes after the end");
  TRY(wire.status());
  TRY(check_sums(profile));
  if (version == 1) find_runs_of_version_1(profile);
  return profile;
}

}  // namespace profscope
