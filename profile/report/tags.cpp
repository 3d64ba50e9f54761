// -tags: the total of each value of each label key.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/model/units.h"
#include "profile/query/names/label_keys.h"
#include "profile/query/select/selection.h"
#include "profile/query/totals/label_totals.h"
#include "profile/report/legend.h"
#include "profile/report/reports.h"
#include "profile/report/table.h"
#include "profile/report/value_format.h"

namespace profscope {
namespace {

struct TagValue {
  std::string text;
  bool is_number = false;
  SideWeights weights;
  int64_t total = 0;
};

struct TagKey {
  SideWeights weights;
  int64_t total = 0;
  std::vector<TagValue> values;  // heaviest first
};

using TagTotals = std::map<std::string_view, TagKey>;

// Values that read the same, as nearby numbers do once they are scaled, become one.
void merge_and_rank(std::vector<TagValue>& values, const Selection& selection) {
  std::sort(values.begin(), values.end(),
            [](const TagValue& a, const TagValue& b) { return a.text < b.text; });
  std::vector<TagValue> merged;
  for (TagValue& value : values) {
    if (!merged.empty() && merged.back().text == value.text) {
      merged.back().weights += value.weights;
    } else {
      merged.push_back(std::move(value));
    }
  }
  for (TagValue& value : merged) value.total = selection.net(value.weights).sum;
  std::stable_sort(merged.begin(), merged.end(), [](const TagValue& a, const TagValue& b) {
    return std::abs(a.total) > std::abs(b.total);
  });
  values = std::move(merged);
}

void fold_one_offs(std::vector<TagValue>& values, const Selection& selection) {
  const size_t listed = set_one_offs_aside(values);
  if (listed == values.size()) return;
  SideWeights rest;
  for (const TagValue& value : std::span(values).subspan(listed)) rest += value.weights;
  values[listed] = {one_offs_text(values.size() - listed), false, rest, selection.net(rest).sum};
  values.resize(listed + 1);
}

TagTotals total_tags(const Selection& selection, const Options& options) {
  const Profile& profile = selection.profile;
  std::unordered_map<StringId, std::string> units = numeric_label_units(profile);
  const auto text_of = [&](const Label& label) {
    if (!label.is_number() || wants_data(options)) return label_value_text(profile, label);
    return format_label_number(label.number, units[label.key], options.unit);
  };
  TagTotals tags;
  const auto set_totals = label_set_totals(selection);
  for (const LabelSetId set : set_totals.ids()) {
    const std::optional<SideWeights>& total = set_totals[set];
    if (!total) continue;
    for (const Label& label : profile.label_sets[set]) {
      TagKey& key = tags[profile.text(label.key)];
      key.weights += *total;
      key.values.push_back({text_of(label), label.is_number(), *total});
    }
  }
  for (auto& [name, key] : tags) {
    key.total = selection.net(key.weights).sum;
    merge_and_rank(key.values, selection);
    if (options.trim && !wants_data(options)) fold_one_offs(key.values, selection);
  }
  return tags;
}

// Right-aligns each cell that a tab ends with those above and below it, in a column one wider than
// its widest cell. A line with too few tabs ends a column. pprof lays -tags out in this way, also
// where a label has tabs or newlines of its own.
std::string align_tabbed_cells(std::string_view text) {
  std::vector<size_t> widths;        // of each column
  std::vector<size_t> open_columns;  // indexes into `widths`, from left to right
  std::vector<size_t> cell_columns;  // of each cell in turn
  const std::vector<std::string_view> lines = split(text, '\n');
  for (const std::string_view line : lines) {
    const std::vector<std::string_view> cells = split(line, '\t');
    open_columns.resize(std::min(open_columns.size(), cells.size() - 1));
    for (size_t i = 0; i + 1 < cells.size(); ++i) {
      if (i == open_columns.size()) {
        open_columns.push_back(widths.size());
        widths.push_back(0);
      }
      widths[open_columns[i]] = std::max(widths[open_columns[i]], character_count(cells[i]) + 1);
      cell_columns.push_back(open_columns[i]);
    }
  }
  std::string out;
  auto column = cell_columns.begin();
  for (const std::string_view line : lines) {
    const std::vector<std::string_view> cells = split(line, '\t');
    for (size_t i = 0; i + 1 < cells.size(); ++i) out += pad_left(cells[i], widths[*column++]);
    out.append(cells.back()).push_back('\n');
  }
  out.pop_back();
  return out;
}

std::string tags_as_text(const TagTotals& tags, const Selection& selection,
                         const Options& options) {
  const ValueFormat format(selection.type(), options);
  const int64_t whole = selection.totals.reference;
  const auto share = [&](int64_t value) {
    return whole > 0 ? " (" + format_percent(value, whole) + ")" : "";
  };
  std::string out;
  for (const auto& [name, key] : tags) {
    out += fmt::format("{}:\t Total {} of {}{}\n", name, format(key.total), format(whole),
                       share(key.total));
    for (const TagValue& value : key.values) {
      out += fmt::format(" \t{}{}:\t {}\n", format(value.total), share(value.total), value.text);
    }
    out += '\n';
  }
  return census_legend(selection) + align_tabbed_cells(out);
}

std::string tags_as_data(const TagTotals& tags, const Selection& selection,
                         const Options& options) {
  ReportTable table({"key", "value", "total"});
  for (const auto& [name, key] : tags) {
    for (const TagValue& value : key.values) {
      table.add_row({Cell::text(name),
                     value.is_number ? Cell::digits(value.text) : Cell::text(value.text),
                     value_cell(selection, value.total)});
    }
  }
  return render_data(table, selection, options);
}

}  // namespace

Result<Report> tags_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(const Selection selection,
             select_samples(query, {.pprof_labels = true, .nodes = false}));
  const Options& options = query.options;
  const TagTotals tags = total_tags(selection, options);
  return Report{wants_data(options) ? tags_as_data(tags, selection, options)
                                    : tags_as_text(tags, selection, options)};
}

}  // namespace profscope
