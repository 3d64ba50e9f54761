#include "profile/model/merge.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "profile/base/hash.h"
#include "profile/model/builder.h"
#include "profile/model/edit.h"
#include "profile/model/importer.h"
#include "profile/model/merge_header.h"

namespace profscope {
namespace {

bool all_zero(std::span<const int64_t> values) {
  return std::all_of(values.begin(), values.end(), [](int64_t value) { return value == 0; });
}

Error merged_overflow() { return fail("the merged values add up to more than 64 bits can hold"); }

// The samples of a merge.
struct MergedSamples {
  EqualSamples equal;
  std::vector<SampleKey> keys{};
  std::vector<int64_t> values{};  // row by row
  HashIndex<uint32_t> index{};

  // False on overflow.
  bool add(const SampleKey& key, std::span<const int64_t> added) {
    const auto add_row = [&] {
      keys.push_back(key);
      values.resize(values.size() + added.size());
      return static_cast<uint32_t>(keys.size() - 1);
    };
    const size_t row = equal == EqualSamples::kKeep
                           ? add_row()
                           : index.find_or_add(
                                 hash_fields(key.stack, key.labels, key.time, key.run),
                                 [&](uint32_t known) { return keys[known] == key; }, add_row);
    int64_t* sum = values.data() + row * added.size();
    for (size_t type = 0; type < added.size(); ++type) {
      if (__builtin_add_overflow(sum[type], added[type], &sum[type])) return false;
    }
    return true;
  }
};

// Appends the values of one row in the merged columns. False on overflow.
bool convert_row(const int64_t* row, std::span<const ColumnSource> columns,
                 std::vector<int64_t>& out) {
  for (const ColumnSource& column : columns) {
    out.push_back(row[column.index]);
    if (column.factor != 1 && !scale_exactly(out.back(), column.factor)) return false;
  }
  return true;
}

}  // namespace

class ProfileMerger::State {
 public:
  explicit State(EqualSamples equal) : sums_{equal} {}

  Status add(const Profile& profile) {
    if (!shares_clock(profile)) {
      // One axis cannot hold two clocks, so this profile's times go back to being labels.
      Profile untimed = profile;
      restore_time_label(untimed);
      untimed.time_label.reset();
      edit_times(untimed, [](int64_t) { return kNoTime; });
      return add(untimed);
    }
    Profile& merged = builder_.profile();
    if (is_empty_) merged.sample_types = profile.sample_types;
    TRY_ASSIGN(CommonTypes common, common_types(merged.sample_types, profile.sample_types));
    TRY(merge_header(merged, profile, std::exchange(is_empty_, false)));
    TRY(change_types(std::move(common.types), common.first));

    Importer importer(profile, builder_);
    // The main binary stays first, even if no sample is in it.
    if (merged.mappings.empty() && !profile.mappings.empty()) importer.mapping(MappingId{0});
    for (const RunId run : profile.runs.ids()) {
      if (profile.runs[run].is_trial) importer.run(run);  // one with no samples counts as well
    }
    for (const TrackId track : profile.tracks.ids()) importer.track(track);  // in their order
    importer.events();
    return add_samples(profile, importer, common.second, align_clock(profile, importer));
  }

  Profile finish() && {
    const size_t width = builder_.profile().sample_types.size();
    bool cancelled = false;
    for (size_t row = 0; row < sums_.keys.size(); ++row) {
      const std::span<const int64_t> values(sums_.values.data() + row * width, width);
      SampleKey key = sums_.keys[row];
      if (key.time != kNoTime) key.time -= earliest_start_;
      if (all_zero(values)) {
        cancelled = true;
      } else {
        builder_.add_sample(key, values);
      }
    }
    sums_ = {sums_.equal};
    Profile merged = std::move(builder_).finish();
    if (merged.time_label) merged.time_label->origin += earliest_start_;
    // Compacting a single merged profile cannot fail.
    return cancelled ? *compact(merged) : std::move(merged);
  }

 private:
  bool shares_clock(const Profile& profile) {
    const Profile& merged = builder_.profile();
    if (!merged.time_label || !profile.time_label) return true;
    int64_t gap = 0;
    return merged.text(merged.time_label->key) == profile.text(profile.time_label->key) &&
           merged.time_label->scale == profile.time_label->scale &&
           !__builtin_sub_overflow(profile.time_label->origin, merged.time_label->origin, &gap) &&
           gap > INT64_MIN / 4 && gap < INT64_MAX / 4;
  }

  // Returns what to add to the profile's times. Profiles with no clock of their own all start at 0.
  int64_t align_clock(const Profile& profile, Importer& importer) {
    if (!profile.time_label) return 0;
    const TimeLabel& theirs = *profile.time_label;
    std::optional<TimeLabel>& ours = builder_.profile().time_label;
    if (!ours) {
      ours = {importer.string(theirs.key), importer.string(theirs.unit), theirs.scale,
              theirs.origin};
    }
    const int64_t start = theirs.origin - ours->origin;
    earliest_start_ = std::min(earliest_start_, start);
    return start;
  }

  Status change_types(std::vector<SampleType> types, std::span<const ColumnSource> columns) {
    Profile& merged = builder_.profile();
    const size_t width = merged.sample_types.size();
    merged.sample_types = std::move(types);
    const auto is_scaled = [](const ColumnSource& column) { return column.factor != 1; };
    if (columns.size() == width && std::none_of(columns.begin(), columns.end(), is_scaled)) {
      return {};
    }
    const auto is_default = [&](const auto& t) { return t.type == merged.default_sample_type; };
    if (columns.size() != width &&
        std::none_of(merged.sample_types.begin(), merged.sample_types.end(), is_default)) {
      merged.default_sample_type = merged.sample_types.front().type;  // as in pprof
    }
    std::vector<int64_t> values;
    for (size_t at = 0; at < sums_.values.size(); at += width) {
      if (!convert_row(&sums_.values[at], columns, values)) return merged_overflow();
    }
    sums_.values = std::move(values);
    return {};
  }

  Status add_samples(const Profile& profile, Importer& importer,
                     std::span<const ColumnSource> columns, int64_t start) {
    std::vector<int64_t> original;
    std::vector<int64_t> values;
    for (const auto& chunk : profile.chunks) {
      for (uint32_t row = 0; row < chunk->size(); ++row) {
        chunk->read_values(row, original);
        values.clear();
        if (!convert_row(original.data(), columns, values)) return merged_overflow();
        if (all_zero(values)) continue;
        SampleKey key = importer.sample(chunk->key(row));
        if (key.time != kNoTime) key.time += start;
        if (!sums_.add(key, values)) return merged_overflow();
      }
    }
    return {};
  }

  ProfileBuilder builder_;
  MergedSamples sums_;
  bool is_empty_ = true;
  int64_t earliest_start_ = 0;
};

ProfileMerger::ProfileMerger(EqualSamples equal) : state_(std::make_unique<State>(equal)) {}
ProfileMerger::ProfileMerger(ProfileMerger&&) noexcept = default;
ProfileMerger& ProfileMerger::operator=(ProfileMerger&&) noexcept = default;
ProfileMerger::~ProfileMerger() = default;

Status ProfileMerger::add(const Profile& profile) { return state_->add(profile); }

Profile ProfileMerger::finish() && { return std::move(*state_).finish(); }

Result<Profile> compact(const Profile& profile) {
  ProfileMerger merger;
  TRY(merger.add(profile));
  return std::move(merger).finish();
}

}  // namespace profscope
