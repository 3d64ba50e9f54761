#include "profile/model/builder.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "profile/model/edit.h"

namespace profscope {
namespace {

// Small enough that a modest profile spreads over the cores, and large enough to cost nothing.
constexpr size_t kChunkRows = 8192;

uint64_t hash_function(const Function& function) {
  return hash_fields(function.name, function.system_name, function.file, function.start_line);
}

uint64_t hash_location(MappingId mapping, uint64_t address, std::span<const Line> lines) {
  uint64_t hash = hash_fields(mapping, address);
  for (const Line& line : lines) hash = hash_fields(hash, line.function, line.line, line.column);
  return hash;
}

}  // namespace

ProfileBuilder::ProfileBuilder(Profile profile) : profile_(std::move(profile)) {
  const auto is_new = [](auto) { return false; };
  function_index_.reserve(profile_.functions.size());
  const Profile& known = profile_;  // reading through it copies no shared table
  for (const FunctionId id : known.functions.ids()) {
    const Function& row = known.functions[id];
    function_index_.find_or_add(hash_function(row), is_new, [&] { return id; });
    last_function_id_ = std::max(last_function_id_, row.file_id);
  }
  for (const Location& row : known.locations) {
    last_location_id_ = std::max(last_location_id_, row.file_id);
  }
}

MappingId ProfileBuilder::add_mapping(Mapping mapping) {
  if (mapping.file_id == 0) {
    for (const Mapping& row : profile_.mappings) {
      mapping.file_id = std::max(mapping.file_id, row.file_id);
    }
    ++mapping.file_id;
  }
  return profile_.mappings.add(mapping);
}

FunctionId ProfileBuilder::function(Function function) {
  const auto equals = [&](FunctionId id) {
    const Function& row = std::as_const(profile_).functions[id];
    return row.name == function.name && row.system_name == function.system_name &&
           row.file == function.file && row.start_line == function.start_line;
  };
  return function_index_.find_or_add(hash_function(function), equals, [&] {
    if (function.file_id == 0) function.file_id = last_function_id_ + 1;
    last_function_id_ = std::max(last_function_id_, function.file_id);
    return profile_.functions.add(function);
  });
}

FunctionId ProfileBuilder::function(std::string_view name, std::string_view file,
                                    int64_t start_line) {
  // No system name: the name is final, and must not be demangled or simplified.
  return function({.name = string(name), .file = string(file), .start_line = start_line});
}

LocationId ProfileBuilder::location(MappingId mapping, uint64_t address,
                                    std::span<const Line> lines, bool is_folded) {
  const auto equals = [&](LocationId id) {
    const Location& row = profile_.locations[id];
    const std::span<const Line> known = profile_.lines_of(id);
    return row.address == address && row.mapping == mapping && row.is_folded == is_folded &&
           std::equal(lines.begin(), lines.end(), known.begin(), known.end());
  };
  return location_index_.find_or_add(hash_location(mapping, address, lines), equals, [&] {
    const LocationId id = profile_.locations.add({.file_id = ++last_location_id_,
                                                  .address = address,
                                                  .mapping = mapping,
                                                  .is_folded = is_folded});
    profile_.set_lines(id, lines);
    return id;
  });
}

LocationId ProfileBuilder::frame(std::string_view name, std::string_view file, int64_t line) {
  const Line only{function(name, file), line};
  return location(kNone<MappingId>, 0, {&only, 1});
}

Label ProfileBuilder::text_label(std::string_view key, std::string_view text) {
  const StringId key_id = string(key);
  // Empty text would read as the number 0.
  return Label::of_text(key_id, string(text.empty() ? "(empty)" : text));
}

Label ProfileBuilder::number_label(std::string_view key, int64_t number, std::string_view unit) {
  const StringId key_id = string(key);
  return Label::of_number(key_id, number, string(unit));
}

StackId ProfileBuilder::stack(std::span<const LocationId> locations) {
  const auto equals = [&](StackId id) {
    const std::span<const LocationId> known = profile_.stacks[id];
    return std::equal(locations.begin(), locations.end(), known.begin(), known.end());
  };
  return stack_index_.find_or_add(hash_items(locations), equals,
                                  [&] { return profile_.stacks.add(locations); });
}

void ProfileBuilder::add_sample(const SampleKey& key, std::span<const int64_t> values) {
  samples_.add(key, values);
  if (samples_.size() >= kChunkRows) seal_samples();
}

size_t ProfileBuilder::add_sample_type(SampleType type) {
  edit_chunks(profile_, [](SampleChunk& chunk) { chunk.values.emplace_back(chunk.size(), 0); });
  profile_.sample_types.push_back(std::move(type));
  return profile_.sample_types.size() - 1;
}

int64_t ProfileBuilder::add_census(int64_t time, bool failed) {
  if (!profile_.censuses.empty()) {
    time = std::max(time, std::min(profile_.censuses.back().time, INT64_MAX - 1) + 1);
  }
  profile_.censuses.push_back({time, failed});
  return time;
}

void ProfileBuilder::add_interval(const Interval& interval) {
  events_.intervals.push_back(interval);
  seal_events_if_full();
}

void ProfileBuilder::add_marker(const Marker& marker) {
  events_.markers.push_back(marker);
  seal_events_if_full();
}

void ProfileBuilder::add_reading(const Reading& reading) {
  events_.readings.push_back(reading);
  seal_events_if_full();
}

Profile ProfileBuilder::snapshot() {
  seal_samples();
  seal_events();
  return profile_;
}

Profile ProfileBuilder::finish() && {
  seal_samples();
  seal_events();
  return std::move(profile_);
}

void ProfileBuilder::seal_samples() {
  if (samples_.size() == 0) return;
  profile_.chunks.push_back(
      std::make_shared<SampleChunk>(samples_.take(profile_.sample_types.size())));
}

void ProfileBuilder::seal_events() {
  if (events_.intervals.empty() && events_.markers.empty() && events_.readings.empty()) return;
  profile_.events.push_back(std::make_shared<EventChunk>(events_));
  events_.intervals.clear();
  events_.markers.clear();
  events_.readings.clear();
}

void ProfileBuilder::seal_events_if_full() {
  if (events_.intervals.size() + events_.markers.size() + events_.readings.size() >= kChunkRows) {
    seal_events();
  }
}

}  // namespace profscope
