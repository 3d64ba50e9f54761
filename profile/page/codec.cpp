#include "profile/page/codec.h"

#include <memory>
#include <utility>
#include <vector>

#include "profile/model/edit.h"
#include "profile/page/wire.h"

namespace profscope {
namespace {

constexpr std::string_view kPageDataMagic = "profscope profile";
constexpr uint64_t kPageDataVersion = 1;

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

void code_stacks(WireWriter& wire, const std::shared_ptr<const Stacks>& stacks, const Profile&) {
  wire.number(stacks->size());
  for (const uint32_t row : stacks->ids()) {
    wire.rows((*stacks)[row], [&](LocationId location) { wire.number(index_of(location)); });
  }
}

void code_stacks(WireReader& wire, std::shared_ptr<const Stacks>& stacks, const Profile& profile) {
  auto read = std::make_shared<Stacks>();
  wire.repeat([&] {
    wire.rows(read->items, [&](LocationId& location) { wire.id(location, profile.locations); });
    read->close_row();
  });
  wire.check(read->items.size() <= UINT32_MAX, "a chunk that is too large");
  read->items.shrink_to_fit();
  stacks = std::move(read);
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

void code_samples(auto& wire, auto& chunk, const Profile& profile) {
  auto& [stacks, values, labels, times] = chunk;
  code_stacks(wire, stacks, profile);
  wire.rows(values, [&](auto& value) { wire(value); });
  wire.rows(labels, [&](auto& set) { wire.id(set, profile.label_sets); });
  uint64_t last_time = 0;
  wire.rows(times, [&](auto& time) { wire.delta(time, last_time); });
  const uint64_t count = labels.size();
  wire.check(stacks->size() == count && values.size() == count * profile.sample_types.size() &&
                 (times.empty() || times.size() == count),
             "sample columns of different lengths");
}

void code_tracks_and_censuses(auto& wire, auto& profile) {
  wire.rows(profile.tracks, [&](auto& row) {
    auto& [name, kind, thread] = row;
    wire.id(name, profile.strings);
    wire.choice(kind, Track::Kind::kSpans);
    wire.id(thread, profile.strings);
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
void code_profile(auto& wire, auto& profile) {
  auto& [sample_types, default_sample_type, period_type, period, time_nanos, duration_nanos,
         comments, doc_url, drop_frames, keep_frames, strings, mappings, functions, locations,
         lines, label_sets, chunks, time_label, time_is_sample_end, censuses, tracks, events,
         normalized, notes] = profile;
  wire.rows(sample_types, [&](auto& row) { code_sample_type(wire, row); });
  code_sample_type(wire, period_type);
  wire(default_sample_type, period, time_nanos, duration_nanos, doc_url, drop_frames, keep_frames,
       time_is_sample_end, normalized);
  wire.rows(comments, [&](auto& text) { wire(text); });
  wire.rows(notes, [&](auto& text) { wire(text); });

  code_interned(wire, profile);
  wire.rows(mappings, [&](auto& row) { code_mapping(wire, row, profile); });
  code_functions(wire, profile);
  code_locations(wire, profile);
  wire.rows(chunks, [&](auto& slot) { code_samples(wire, chunk_to_code(wire, slot), profile); });
  code_tracks_and_censuses(wire, profile);
  wire.rows(events, [&](auto& slot) { code_events(wire, chunk_to_code(wire, slot), profile); });
}

}  // namespace

std::string encode_profile(const Profile& profile) {
  WireWriter wire;
  wire(kPageDataMagic, kPageDataVersion);
  code_profile(wire, profile);
  return wire.take();
}

Result<Profile> decode_profile(std::string_view bytes) {
  WireReader wire(bytes);
  std::string_view magic;
  uint64_t version = 0;
  wire(magic, version);
  TRY(wire.status());
  if (magic != kPageDataMagic) return fail("it is not a profile");
  if (version != kPageDataVersion) {
    return fail("it has version {}, and this profscope reads version {}", version,
                kPageDataVersion);
  }
  Profile profile;
  code_profile(wire, profile);
  wire.check(wire.at_end(), "bytes after the end");
  TRY(wire.status());
  TRY(check_sums(profile));
  return profile;
}

}  // namespace profscope
