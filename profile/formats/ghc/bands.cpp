#include "profile/formats/ghc/bands.h"

#include <fmt/core.h>

#include <optional>

#include "profile/base/text.h"
#include "profile/formats/ghc/names.h"
#include "profile/model/event_names.h"

namespace profscope {
namespace {

// Removes the "(301)" that begins the name of a cost-centre stack or a retainer set.
std::optional<uint64_t> consume_band_number(std::string_view& name) {
  const size_t close = name.find(')');
  if (!name.starts_with('(') || close == std::string_view::npos || close + 1 == name.size()) {
    return std::nullopt;
  }
  const auto number = parse_uint(name.substr(1, close - 1));
  if (number) name.remove_prefix(close + 1);
  return number;
}

// GHC numbers the sets anew for each census but lists them only once. So a number is believed only
// if the band's short name, the leaf of each member and perhaps cut off, fits the listed set.
bool fits_retainer_set(std::string_view short_name, std::string_view members) {
  constexpr size_t kShortestCutName = 16;
  std::string expected;
  for (std::string_view member : split(members, ' ')) {
    if (!consume_prefix(member, "<")) continue;
    consume_suffix(member, ",");
    consume_suffix(member, ">");
    std::string_view leaf = member.substr(0, member.find(','));
    while (!leaf.empty() && leaf[0] >= 'A' && leaf[0] <= 'Z' && contains(leaf, ".")) {
      leaf.remove_prefix(leaf.find('.') + 1);
    }
    if (!expected.empty()) expected += ',';
    expected += leaf.empty() ? "MAIN" : leaf;
  }
  return expected == short_name ||
         (short_name.size() >= kShortestCutName && expected.starts_with(short_name));
}

BandStack info_table_stack(ProfileBuilder& builder, const InfoTable& table) {
  std::string name = fmt::format("{} in {}", table.name, table.binding);
  if (!table.type.empty()) name += " :: " + table.type;
  if (!table.span.empty()) name += " (" + table.span + ")";
  return {{frame_at_span(builder, table.name, table.span),
           frame_at_span(builder, table.binding, table.span)},
          band_label(builder, name)};
}

}  // namespace

RetainerSets parse_retainer_sets(std::string_view prof_file) {
  RetainerSets sets;
  for (std::string_view line : split(prof_file, '\n')) {
    line = trim(line);
    if (!consume_prefix(line, "SET ") || !consume_suffix(line, "}")) continue;
    const size_t equals = line.find(" = {");
    const auto number = parse_uint(line.substr(0, equals));
    if (number && equals != std::string_view::npos) sets[*number] = line.substr(equals + 4);
  }
  return sets;
}

LabelSetId band_label(ProfileBuilder& builder, std::string_view name) {
  const Label label = builder.text_label(kBandKey, name);
  return builder.labels({&label, 1});
}

BandStack parse_band(ProfileBuilder& builder, std::string_view name, const BandContext& context) {
  if (context.info_tables != nullptr && name.starts_with("0x")) {
    const auto table = context.info_tables->find(parse_uint(name, 16).value_or(0));
    if (table != context.info_tables->end()) return info_table_stack(builder, table->second);
  }
  std::string_view rest = name;
  const auto number = consume_band_number(rest);
  if (!number) return {{builder.frame(name)}};

  if (context.retainer_sets != nullptr) {
    const auto set = context.retainer_sets->find(*number);
    if (set != context.retainer_sets->end() && fits_retainer_set(rest, set->second)) {
      const std::string members = "{" + set->second + "}";
      return {{builder.frame(members)},
              band_label(builder, fmt::format("({}){}", *number, members))};
    }
  }
  BandStack stack{{}, band_label(builder, name)};
  for (const std::string_view frame :
       context.is_retainer_profile ? std::vector{rest} : split_cost_centres(rest)) {
    stack.frames.push_back(builder.frame(frame));
  }
  return stack;
}

}  // namespace profscope
