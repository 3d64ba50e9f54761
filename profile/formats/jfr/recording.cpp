#include "profile/formats/jfr/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace profscope::jfr {
namespace {

// A count, and then an amount.
std::vector<SampleType> types_of(Measure measure) {
  switch (measure) {
    case Measure::kCpu:
      return {{"samples", "count"}, {"cpu", "nanoseconds"}};
    case Measure::kWall:
      return {{"wall_samples", "count"}, {"wall", "nanoseconds"}};
    case Measure::kAllocation:
      return {{"alloc_samples", "count"}, {"alloc_space", "bytes"}};
    case Measure::kContention:
      return {{"contentions", "count"}, {"delay", "nanoseconds"}};
    case Measure::kMalloc:
      return {{"malloc_samples", "count"}, {"malloc_space", "bytes"}};
    case Measure::kNative:
      break;
  }
  return {{"native_samples", "count"}};
}

}  // namespace

void Recording::add_sample(const Source& source, const SampleKey& key,
                           std::optional<int64_t> amount) {
  const std::pair place(source.measure, source.rank);
  auto found = groups_.find(place);
  if (found == groups_.end()) {
    found =
        groups_.emplace(place, Group{SampleGroup(types_of(source.measure)), source.event}).first;
  }
  Group& group = found->second;
  group.samples.add(key, std::array<int64_t, 2>{1, amount.value_or(0)});
  group.has_amounts &= amount.has_value();
  if (source.measure == Measure::kCpu && amount && builder_.profile().period == 0) {
    builder_.profile().period = *amount;
    builder_.profile().period_type = types_of(Measure::kCpu).back();
  }
}

void Recording::add_malloc(int64_t address, const SampleKey& key, int64_t size) {
  blocks_.push_back({address, key, size});
}

void Recording::add_free(int64_t address, int64_t time) {
  blocks_.push_back({address, {.time = time}, std::nullopt});
}

void Recording::add_pause(int64_t collection, int64_t start, int64_t end) {
  pauses_.push_back({start, end, collection});
}

void Recording::name_collection(int64_t collection, std::string name) {
  collection_names_[collection] = std::move(name);
}

void Recording::draw_pauses() {
  if (pauses_.empty()) return;
  const TrackId track = builder_.add_track({builder_.string("GC pauses"), Track::Kind::kSpans});
  std::ranges::stable_sort(pauses_, {}, &Pause::start);
  int64_t now = 0;
  for (const Pause& pause : pauses_) {
    const std::string& name = collection_names_[pause.collection];
    const int64_t start = std::max(pause.start, now);  // they overlap if two files were joined
    now = std::max(pause.end, start);
    builder_.add_interval({start, now, track, builder_.string(name.empty() ? "GC pause" : name)});
  }
}

// Threads write their events in batches, so a free may come before its malloc in the file.
void Recording::add_unfreed_blocks(Profile& profile) {
  // A recording may leave out the frees.
  if (std::ranges::all_of(blocks_, [](const Block& block) { return block.size.has_value(); }) ||
      std::ranges::none_of(blocks_, [](const Block& block) { return block.size.has_value(); })) {
    return;
  }
  std::ranges::stable_sort(
      blocks_, {}, [](const Block& block) { return std::pair(block.address, block.key.time); });
  SampleGroup unfreed({SampleType{"unfreed_space", "bytes"}});
  for (size_t index = 0; index < blocks_.size(); ++index) {
    const Block& block = blocks_[index];
    const bool is_last = index + 1 == blocks_.size() || blocks_[index + 1].address != block.address;
    if (is_last && block.size) unfreed.add(block.key, std::array{*block.size});
  }
  std::move(unfreed).move_to(profile);
}

Profile Recording::finish() && {
  draw_pauses();
  Profile profile = std::move(builder_).finish();
  std::map<Measure, std::string_view> kept;
  for (auto& [place, group] : groups_) {
    const Measure measure = place.first;
    const std::vector<SampleType> types = types_of(measure);
    if (const auto [better, is_best] = kept.try_emplace(measure, group.event); !is_best) {
      profile.notes.push_back(fmt::format("{} is from {}; {} measures the same and is left out",
                                          types.back().type, better->second, group.event));
      continue;
    }
    if (!group.has_amounts) group.samples.keep_types(1);
    std::move(group.samples).move_to(profile);
    if (kept.size() == 1) profile.default_sample_type = profile.sample_types.back().type;
    if (measure == Measure::kMalloc) add_unfreed_blocks(profile);
  }
  return profile;
}

}  // namespace profscope::jfr
