#include "profile/formats/otlp/dictionary.h"

#include <algorithm>
#include <string>
#include <utility>

#include "profile/formats/pprof/wire.h"

namespace profscope::otlp {
namespace {

// Index 0 is the empty entry, even if the table lacks it.
template <class Entry>
const Entry& entry_at(const google::protobuf::RepeatedPtrField<Entry>& table, int64_t index,
                      std::string_view what) {
  static const Entry empty;
  if (index >= 0 && index < table.size()) return table[static_cast<int>(index)];
  if (index != 0) malformed("there is no {} {}: the dictionary has {}", what, index, table.size());
  return empty;
}

std::string in_hex(std::string_view bytes) {
  std::string hex;
  for (const unsigned char byte : bytes) hex += fmt::format("{:02x}", byte);
  return hex;
}

// Each sample copies the labels of its resource, and each member of a map the map's key. So a small
// file could otherwise ask for terabytes.
void check_label_count(size_t count) {
  constexpr size_t kMostLabels = 1024;
  if (count > kMostLabels) malformed("a sample has more than {} labels", kMostLabels);
}

void replace_labels(std::span<const Label> added, std::vector<Label>& labels) {
  check_label_count(labels.size() + added.size());
  for (const Label& label : added) {
    std::erase_if(labels, [&](const Label& known) { return known.key == label.key; });
  }
  labels.insert(labels.end(), added.begin(), added.end());
}

}  // namespace

Dictionary::Dictionary(const proto::Dictionary& tables, ProfileBuilder& builder,
                       KnownMappings& mappings)
    : tables_(tables),
      builder_(builder),
      known_mappings_(mappings),
      stacks_(tables.stacks_size() + 1, kNone<StackId>),
      locations_(tables.locations_size() + 1, kNone<LocationId>),
      attributes_(tables.attributes_size() + 1) {
  // In their order, since the first is taken for the program.
  for (int index = 0; index < tables.mappings_size(); ++index) mapping(index);
}

std::string_view Dictionary::text(int64_t index) const {
  return entry_at(tables_.strings(), index, "string");
}

std::string_view Dictionary::unit(int64_t index) const {
  const std::string_view name = text(index);
  if (name == "By") return "bytes";
  return name.starts_with('{') && name.ends_with('}') ? "count" : name;
}

StackId Dictionary::stack(int64_t index) {
  const proto::Stack& entry = entry_at(tables_.stacks(), index, "stack");
  if (stacks_[index] != kNone<StackId>) return stacks_[index];
  std::vector<LocationId> locations;
  for (const int64_t frame : entry.locations()) locations.push_back(location(frame));
  return stacks_[index] = builder_.stack(locations);
}

LocationId Dictionary::location(int64_t index) {
  const proto::Location& entry = entry_at(tables_.locations(), index, "location");
  if (locations_[index] != kNone<LocationId>) return locations_[index];
  std::vector<Line> lines;
  for (const proto::Line& line : entry.lines()) {
    const proto::Function& function = entry_at(tables_.functions(), line.function(), "function");
    Function row{.name = builder_.string(text(function.name())),
                 .system_name = builder_.string(text(function.system_name())),
                 .file = builder_.string(text(function.file())),
                 .start_line = function.start_line()};
    if (row.name == StringId::kEmpty) row.name = row.system_name;
    lines.push_back({builder_.function(row), line.line(), line.column()});
  }
  return locations_[index] = builder_.location(mapping(entry.mapping()), entry.address(), lines);
}

MappingId Dictionary::mapping(int64_t index) {
  const proto::Mapping& entry = entry_at(tables_.mappings(), index, "mapping");
  Mapping row{.file_id = known_mappings_.size() + 1,
              .start = entry.start(),
              .limit = entry.limit(),
              .offset = entry.offset(),
              .file = builder_.string(text(entry.file()))};
  std::vector<Label> attributes;
  add_attributes(numbers_of(entry.attributes()), attributes);
  for (const Label& label : attributes) {
    if (builder_.profile().text(label.key) == "process.executable.build_id.gnu") {
      row.build_id = label.text;
    }
  }
  if (row.limit == 0 && row.file == StringId::kEmpty && row.build_id == StringId::kEmpty) {
    return kNone<MappingId>;
  }
  const auto [known, is_new] =
      known_mappings_.try_emplace({row.start, row.limit, row.offset, row.file, row.build_id});
  if (is_new) known->second = builder_.add_mapping(row);
  return known->second;
}

void Dictionary::add_resource(const proto::KeyValues& resource, std::vector<Label>& labels) {
  std::vector<Label> added;
  add_members("", resource, added);
  replace_labels(added, labels);
}

void Dictionary::add_attributes(Numbers indices, std::vector<Label>& labels) {
  for (const int64_t index : indices) {
    const proto::Attribute& entry = entry_at(tables_.attributes(), index, "attribute");
    std::vector<Label>& known = attributes_[index];
    if (known.empty()) add_value(text(entry.key()), entry.value(), unit(entry.unit()), known);
    replace_labels(known, labels);
  }
}

void Dictionary::add_link(Numbers index, std::vector<Label>& labels) {
  if (index.empty()) return;
  const proto::Link& link = entry_at(tables_.links(), index.front(), "link");
  for (const auto& [key, id] :
       {std::pair("trace_id", &link.trace_id()), std::pair("span_id", &link.span_id())}) {
    if (id->find_first_not_of('\0') == std::string::npos) continue;
    const Label label = builder_.text_label(key, in_hex(*id));
    replace_labels({&label, 1}, labels);
  }
}

// A list repeats the key, and a map's keys follow a dot. An empty value is no label.
void Dictionary::add_value(std::string_view key, const proto::AnyValue& value,
                           std::string_view unit, std::vector<Label>& labels) {
  if (key.empty()) return;
  check_label_count(labels.size());
  const auto add_text = [&](std::string_view content) {
    if (!content.empty()) labels.push_back(builder_.text_label(key, content));
  };
  switch (value.kind_case()) {
    case proto::AnyValue::kText:
      return add_text(value.text());
    case proto::AnyValue::kTextIndex:
      return add_text(text(value.text_index()));
    case proto::AnyValue::kFlag:
      return add_text(value.flag() ? "true" : "false");
    case proto::AnyValue::kReal:
      return add_text(fmt::format("{}", value.real()));
    case proto::AnyValue::kData:
      return add_text(in_hex(value.data()));
    case proto::AnyValue::kInteger:
      return labels.push_back(builder_.number_label(key, value.integer(), unit));
    case proto::AnyValue::kArray:
      for (const proto::AnyValue& item : value.array().items()) add_value(key, item, unit, labels);
      return;
    case proto::AnyValue::kMembers:
      return add_members(fmt::format("{}.", key), value.members(), labels);
    case proto::AnyValue::KIND_NOT_SET:
      return;
  }
}

void Dictionary::add_members(std::string_view prefix, const proto::KeyValues& members,
                             std::vector<Label>& labels) {
  for (const proto::KeyValue& member : members.items()) {
    const std::string_view key = member.key().empty() ? text(member.key_index()) : member.key();
    add_value(fmt::format("{}{}", prefix, key), member.value(), "", labels);
  }
}

}  // namespace profscope::otlp
