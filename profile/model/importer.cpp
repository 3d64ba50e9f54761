#include "profile/model/importer.h"

#include <tuple>

namespace profscope {
namespace {

// The size is in pages, since producers differ on whether they round it.
auto mapping_identity(const Mapping& mapping) {
  constexpr uint64_t kPage = 4096;
  return std::tuple((mapping.limit - mapping.start + kPage - 1) / kPage, mapping.offset,
                    mapping.build_id != StringId::kEmpty ? mapping.build_id : mapping.file);
}

}  // namespace

Importer::Importer(const Profile& source, ProfileBuilder& target)
    : source_(source),
      target_(target),
      strings_(source.strings.size(), kNone<StringId>),
      mappings_(source.mappings.size(), kNone<MappingId>),
      functions_(source.functions.size(), kNone<FunctionId>),
      locations_(source.locations.size(), kNone<LocationId>),
      label_sets_(source.label_sets.size(), kNone<LabelSetId>),
      stacks_(source.stacks.size(), kNone<StackId>),
      runs_(source.runs.size(), kNone<RunId>),
      tracks_(source.tracks.size(), kNone<TrackId>) {}

StringId Importer::string(StringId id) {
  if (strings_[id] == kNone<StringId>) strings_[id] = target_.string(source_.text(id));
  return strings_[id];
}

MappingId Importer::mapping(MappingId id) {
  if (id == kNone<MappingId>) return id;
  if (mappings_[id] != kNone<MappingId>) return mappings_[id];
  Mapping row = source_.mappings[id];
  row.file = string(row.file);
  row.build_id = string(row.build_id);
  const Table<MappingId, Mapping>& known = target_.profile().mappings;
  for (const MappingId other : known.ids()) {
    if (mapping_identity(known[other]) == mapping_identity(row)) return mappings_[id] = other;
  }
  row.file_id = known.size() + 1;
  return mappings_[id] = target_.add_mapping(row);
}

FunctionId Importer::function(FunctionId id) {
  if (functions_[id] != kNone<FunctionId>) return functions_[id];
  const Function& row = source_.functions[id];
  return functions_[id] = target_.function({.name = string(row.name),
                                            .system_name = string(row.system_name),
                                            .file = string(row.file),
                                            .start_line = row.start_line});
}

LocationId Importer::import_location(LocationId id) {
  const Location& row = source_.locations[id];
  const MappingId place = mapping(row.mapping);
  uint64_t address = row.address;
  if (place != kNone<MappingId>) {
    address += target_.profile().mappings[place].start - source_.mappings[row.mapping].start;
  }
  lines_.clear();
  for (const Line& line : source_.lines_of(id)) {
    lines_.push_back({function(line.function), line.line, line.column});
  }
  return locations_[id] = target_.location(place, address, lines_, row.is_folded);
}

LabelSetId Importer::labels(LabelSetId id) {
  if (label_sets_[id] != kNone<LabelSetId>) return label_sets_[id];
  labels_.clear();
  for (const Label& label : source_.label_sets[id]) {
    labels_.push_back({string(label.key), string(label.text), string(label.unit), label.number});
  }
  return label_sets_[id] = target_.labels(labels_);
}

StackId Importer::stack(StackId id) {
  if (stacks_[id] != kNone<StackId>) return stacks_[id];
  stack_.clear();
  for (const LocationId frame : source_.stacks[id]) stack_.push_back(location(frame));
  return stacks_[id] = target_.stack(stack_);
}

RunId Importer::run(RunId id) {
  if (runs_[id] == kNone<RunId>) runs_[id] = target_.profile().find_or_add_run(source_.runs[id]);
  return runs_[id];
}

SampleKey Importer::sample(const SampleKey& key) {
  return {stack(key.stack), labels(key.labels), key.time, run(key.run)};
}

// Tracks stay apart even when their names agree: their intervals would overlap.
TrackId Importer::track(TrackId id) {
  if (id == kNone<TrackId>) return id;
  if (tracks_[id] != kNone<TrackId>) return tracks_[id];
  const Track& row = source_.tracks[id];
  return tracks_[id] =
             target_.add_track({string(row.name), row.kind, string(row.thread), run(row.run)});
}

void Importer::events() {
  for (const auto& chunk : source_.events) {
    for (Interval interval : chunk->intervals) {
      interval.track = track(interval.track);
      interval.name = string(interval.name);
      interval.labels = labels(interval.labels);
      target_.add_interval(interval);
    }
    for (Marker marker : chunk->markers) {
      marker.track = track(marker.track);
      marker.name = string(marker.name);
      target_.add_marker(marker);
    }
    for (const Reading& reading : chunk->readings) {
      target_.add_reading(
          {reading.time, reading.value, string(reading.name), string(reading.unit)});
    }
  }
}

}  // namespace profscope
