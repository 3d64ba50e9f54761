#include "tests/unit/formats/reading.h"

#include <algorithm>
#include <vector>

#include "profile/base/text.h"

namespace profscope {
namespace {

std::string location_text(const Profile& profile, LocationId location) {
  std::vector<std::string> names;
  for (const Line& line : profile.lines_of(location)) {
    const Function& function = profile.functions[line.function];
    std::string name(profile.text(function.name));
    if (function.file != StringId::kEmpty) {
      name += fmt::format("@{}:{}", profile.text(function.file), line.line);
    }
    names.insert(names.begin(), name);
  }
  return names.empty() ? fmt::format("{:#x}", profile.locations[location].address)
                       : join(names, "+");
}

std::string row_text(const Profile& profile, const SampleChunk& chunk, uint32_t row) {
  std::vector<std::string> frames;
  for (const LocationId location : profile.stacks[chunk.stacks[row]]) {
    frames.insert(frames.begin(), location_text(profile, location));
  }
  std::string text = join(frames, ";");
  for (const Column<int64_t>& values : chunk.values) text += fmt::format(" {}", values[row]);
  if (profile.side_of(chunk.runs[row]) == Side::kBefore) text += " before";
  std::vector<std::string> labels;
  for (const Label& label : profile.label_sets[chunk.labels[row]]) {
    labels.push_back(fmt::format(
        " {}={}", profile.text(label.key),
        label.is_number() ? std::to_string(label.number) : std::string(profile.text(label.text))));
  }
  std::sort(labels.begin(), labels.end());
  text += join(labels, "");
  return chunk.times[row] == kNoTime ? text : fmt::format("{} @{}", text, chunk.times[row]);
}

}  // namespace

std::string types_of(const Profile& profile) {
  std::vector<std::string> types;
  types.reserve(profile.sample_types.size());
  for (const SampleType& type : profile.sample_types) types.push_back(type.type + "/" + type.unit);
  return join(types, " ");
}

std::string rows_of(const Profile& profile) {
  std::string text;
  for (const auto& chunk : profile.chunks) {
    for (uint32_t row = 0; row < chunk->size(); ++row)
      text += row_text(profile, *chunk, row) + "\n";
  }
  return text;
}

std::string mappings_of(const Profile& profile) {
  std::string text;
  for (const Mapping& mapping : profile.mappings) {
    text += trim(fmt::format("{:x}-{:x}+{:x} {} {}", mapping.start, mapping.limit, mapping.offset,
                             profile.text(mapping.file), profile.text(mapping.build_id)));
    text += "\n";
  }
  return text;
}

}  // namespace profscope
