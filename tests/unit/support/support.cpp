#include "tests/unit/support/support.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "profile/api/views.h"
#include "profile/base/parameters.h"
#include "profile/base/text.h"
#include "profile/host/files.h"
#include "profile/host/native.h"
#include "profile/model/base_label.h"
#include "profile/model/builder.h"
#include "profile/query/select/selection.h"
#include "profile/query/totals/top_rows.h"

namespace profscope {
namespace {

LocationId parse_location(ProfileBuilder& builder, std::string_view text) {
  std::vector<Line> lines;
  for (const std::string_view frame : split(text, '+')) {
    const std::vector<std::string_view> name_and_place = split(frame, '@');
    const auto place = split(name_and_place.size() > 1 ? name_and_place[1] : "", ':');
    lines.insert(lines.begin(), {builder.function(name_and_place[0], place[0]),
                                 place.size() > 1 ? parse_int(place[1]).value() : 0});
  }
  return builder.location(kNone<MappingId>, 0, lines);
}

void parse_sample(ProfileBuilder& builder, std::span<const std::string_view> fields) {
  std::vector<LocationId> stack;
  for (const std::string_view location : split(fields[0], ';')) {
    stack.insert(stack.begin(), parse_location(builder, location));
  }
  const int64_t value = parse_int(fields[1]).value();
  std::vector<Label> labels;
  int64_t time = kNoTime;
  for (std::string_view field : fields.subspan(2)) {
    if (consume_prefix(field, "@")) {
      time = parse_int(field).value();
      continue;
    }
    const std::vector<std::string_view> pair = split(field, '=');
    const std::optional<int64_t> number = parse_int(pair.at(1));
    labels.push_back(number ? builder.number_label(pair[0], *number)
                            : builder.text_label(pair[0], pair[1]));
  }
  builder.add_sample(stack, {&value, 1}, builder.labels(labels), time);
}

// Takes flags' names too, and leaves a plus sign alone.
Parameters loose_parameters(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += c == '+' ? "%2B" : std::string(1, c);
  Parameters parameters = must(Parameters::parse(escaped));
  Options options;
  const std::vector<Option> table = option_table(options);
  for (auto& [name, value] : parameters.entries) {
    const Option* option = find_option(table, name);
    if (option != nullptr && !option->parameter.empty()) name = option->parameter;
  }
  return parameters;
}

}  // namespace

Profile from_stacks(std::string_view text) {
  ProfileBuilder builder;
  builder.add_sample_type({"samples", "count"});
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).empty()) parse_sample(builder, split_fields(line));
  }
  Profile profile = std::move(builder).finish();
  read_base_labels(profile);
  return profile;
}

Query query_of(const Profile& profile, std::string_view options) {
  return {profile, must(with_parameters({}, loose_parameters(options))), native_environment()};
}

std::string top(const Profile& profile, std::string_view options) {
  const Query query = query_of(profile, options);
  const Selection selection = must(select_samples(query));
  std::vector<std::tuple<int64_t, std::string, int64_t>> rows;
  for (const TopRow& row : must(top_rows(query, selection))) {
    const int64_t flat = row.flat.value();
    const int64_t cum = row.cum.value();
    if (flat != 0 || cum != 0) rows.emplace_back(-flat, selection.nodes()[row.node].label(), cum);
  }
  std::sort(rows.begin(), rows.end());
  std::string text;
  for (const auto& [negated, name, cum] : rows)
    text += fmt::format("{} {} {}\n", -negated, cum, name);
  return text;
}

std::string stacks(const Profile& profile, std::string_view options) {
  const Selection selection = must(select_samples(query_of(profile, options)));
  std::map<std::string, int64_t> sums;
  std::vector<Frame> scratch;
  SignedValues values(selection.normalization);
  selection.for_each_sample([&](const SelectedSample& sample) {
    std::vector<std::string> names;
    for (const Frame frame : selection.frames(sample.stack, scratch)) {
      names.insert(names.begin(), selection.nodes()[frame.node()].label());
    }
    if (sample.value != 0) sums[join(names, ";")] += values.next(sample.side, sample.value);
  });
  std::string text;
  for (const auto& [stack, sum] : sums) text += fmt::format("{} {}\n", stack, sum);
  return text;
}

std::string view(const Profile& profile, std::string_view name, std::string_view parameters) {
  return must(answer_view(name, query_of(profile), loose_parameters(parameters)));
}

std::string fixture(std::string_view path) {
  return must(read_file(fmt::format("{}/{}", FIXTURES, path)));
}

}  // namespace profscope
