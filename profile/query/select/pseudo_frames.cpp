#include "profile/query/select/pseudo_frames.h"

#include <algorithm>
#include <string>

#include "profile/base/text.h"
#include "profile/model/builder.h"
#include "profile/model/edit.h"
#include "profile/model/units.h"
#include "profile/query/names/label_keys.h"

namespace profscope {
namespace {

// The set's values of the key, each as text_of(label) has it.
template <class TextOf>
std::string frame_name(const Profile& profile, LabelSetId set, StringId key, TextOf text_of) {
  std::vector<std::string> values;
  for (const Label& label : profile.label_sets[set]) {
    if (label.key == key) values.push_back(text_of(label));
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

PseudoNames add_label_frames(Profile& profile, const Query& query) {
  std::vector<std::string_view> keys = split_keys(query.options.tagroot);
  const std::vector<std::string_view> leaf_keys = split_keys(query.options.tagleaf);
  keys.insert(keys.end(), leaf_keys.begin(), leaf_keys.end());
  if (keys.empty()) return {};
  std::reverse(keys.begin(), keys.end());

  // Only the sets in use get frames, in the order of the samples and root first, as -raw shows.
  PseudoLocations locations(profile);
  ProfileBuilder groups;  // its stacks are the distinct lists of frames, leaf first
  Table<LabelSetId, StackId> group_of(profile.label_sets.size(), kNone<StackId>);
  std::vector<uint8_t> found(keys.size());
  const auto as_pprof = [&](const Label& label) {
    return label.unit == StringId::kEmpty
               ? label_value_text(profile, label)
               : format_value(static_cast<double>(label.number), profile.text(label.unit),
                              query.options.unit);
  };
  const LabelTexts texts(profile);
  const auto readably = [&](const Label& label) {
    return label.unit == StringId::kEmpty ? texts.of(label) : as_pprof(label);
  };
  PseudoNames names;
  const auto find_group = [&](LabelSetId set) {
    std::vector<LocationId> frames(keys.size());
    for (size_t step = 0; step < keys.size(); ++step) {
      const size_t at = (step + leaf_keys.size()) % keys.size();
      const StringId key = profile.strings.find(keys[at]);
      const std::string name = frame_name(profile, set, key, as_pprof);
      if (!name.empty()) found[at] = 1;
      frames[at] = locations.find_or_add(name, keys[at]);
      const auto [readable, is_new] = names.try_emplace(profile.lines_of(frames[at])[0].function);
      if (!is_new) continue;
      readable->second =
          profile.strings.intern(name.empty() ? LabelTexts::of_missing(keys[at])
                                              : frame_name(profile, set, key, readably));
    }
    return groups.stack(frames);
  };

  const StackTable plain = std::exchange(profile.stacks, {});
  Table<StackId, std::pair<StackId, StackId>> parts;  // of each new stack: the old, and its group
  HashIndex<StackId> index;
  std::vector<LocationId> extended;
  const auto extend = [&](StackId stack, StackId group) {
    const std::span<const LocationId> frames = groups.profile().stacks[group];
    extended.assign(frames.begin(), frames.end());
    extended.insert(extended.begin() + std::ssize(leaf_keys), plain[stack].begin(),
                    plain[stack].end());
    parts.add({stack, group});
    return profile.stacks.add(extended);
  };
  edit_chunks(profile, [&](SampleChunk& chunk) {
    if (query.environment.cancelled()) return;
    chunk.stacks = chunk.stacks.map([&](StackId stack, size_t row) {
      StackId& group = group_of[chunk.labels[row]];
      if (group == kNone<StackId>) group = find_group(chunk.labels[row]);
      return index.find_or_add(
          hash_fields(stack, group),
          [&](StackId id) { return parts[id] == std::pair(stack, group); },
          [&] { return extend(stack, group); });
    });
  });
  for (size_t at = 0; at < keys.size(); ++at) {
    if (found[at] == 0) query.environment.warn("No sample has the label " + quote(keys[at]));
  }
  return names;
}

bool groups_by(const Options& options, std::string_view key) {
  const std::string both = options.tagroot + ',' + options.tagleaf;
  const std::vector<std::string_view> keys = split_keys(both);
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

std::vector<std::string_view> split_keys(std::string_view list) {
  std::vector<std::string_view> keys = split(list, ',');
  std::erase(keys, "");
  return keys;
}

}  // namespace profscope
