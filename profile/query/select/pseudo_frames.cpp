#include "profile/query/select/pseudo_frames.h"

#include <algorithm>
#include <string>

#include "profile/base/text.h"
#include "profile/model/units.h"
#include "profile/query/names/label_keys.h"

namespace profscope {
namespace {

std::string frame_name(const Profile& profile, LabelSetId set, StringId key,
                       std::string_view unit) {
  std::vector<std::string> values;
  for (const Label& label : profile.label_sets[set]) {
    if (label.key != key) continue;
    values.push_back(
        label.unit == StringId::kEmpty
            ? label_value_text(profile, label)
            : format_value(static_cast<double>(label.number), profile.text(label.unit), unit));
  }
  return join(values, ",");
}

}  // namespace

PseudoLocations::PseudoLocations(Profile& profile) : profile_(profile) {
  for (const Function& row : profile.functions) {
    last_function_id_ = std::max(last_function_id_, row.file_id);
  }
  for (const Location& row : profile.locations) {
    last_location_id_ = std::max(last_location_id_, row.file_id);
  }
}

LocationId PseudoLocations::find_or_add(std::string_view name, std::string_view file) {
  const StringId name_id = profile_.strings.intern(name);
  const StringId file_id = profile_.strings.intern(file);
  const auto [entry, is_new] = known_.try_emplace({name_id, file_id});
  if (is_new) {
    const Line line{
        profile_.functions.add({.file_id = ++last_function_id_, .name = name_id, .file = file_id})};
    entry->second = profile_.locations.add({.file_id = ++last_location_id_});
    profile_.set_lines(entry->second, {&line, 1});
  }
  return entry->second;
}

LabelFrames::LabelFrames(Profile& profile, const Query& query) {
  std::vector<std::string_view> keys = split_keys(query.options.tagroot);
  const std::vector<std::string_view> leaf_keys = split_keys(query.options.tagleaf);
  keys.insert(keys.end(), leaf_keys.begin(), leaf_keys.end());
  std::reverse(keys.begin(), keys.end());
  count_ = keys.size();
  leaf_count_ = leaf_keys.size();
  if (keys.empty()) return;

  // Only the sets in use get frames, in the order of the samples and root first, as -raw shows.
  PseudoLocations locations(profile);
  frames_.assign(profile.label_sets.size() * count_, kNone<LocationId>);
  std::vector<uint8_t> found(count_);
  for (const auto& chunk : profile.chunks) {
    for (const LabelSetId set : chunk->labels) {
      LocationId* frames = &frames_[index_of(set) * count_];
      if (frames[0] != kNone<LocationId>) continue;
      for (size_t step = 0; step < count_; ++step) {
        const size_t at = (step + leaf_count_) % count_;
        const std::string name =
            frame_name(profile, set, profile.strings.find(keys[at]), query.options.unit);
        if (!name.empty()) found[at] = 1;
        frames[at] = locations.find_or_add(name, keys[at]);
      }
    }
  }
  for (size_t at = 0; at < count_; ++at) {
    if (found[at] == 0) query.environment.warn("No sample has the label " + quote(keys[at]));
  }
}

void LabelFrames::extend(std::span<const LocationId> stack, LabelSetId labels,
                         std::vector<LocationId>& out) const {
  const LocationId* frames = &frames_[index_of(labels) * count_];
  out.insert(out.end(), frames, frames + leaf_count_);
  out.insert(out.end(), stack.begin(), stack.end());
  out.insert(out.end(), frames + leaf_count_, frames + count_);
}

std::vector<std::string_view> split_keys(std::string_view list) {
  std::vector<std::string_view> keys = split(list, ',');
  std::erase(keys, "");
  return keys;
}

}  // namespace profscope
