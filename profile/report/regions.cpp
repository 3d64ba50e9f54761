// The table of a region profile: hits, the spread of their wall time, and every counter.
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/model/units.h"
#include "profile/query/names/names.h"
#include "profile/query/totals/region_totals.h"
#include "profile/report/reports.h"
#include "profile/report/table.h"

namespace profscope {
namespace {

class RegionsReport {
 public:
  RegionsReport(const Query& query, std::vector<RegionTotals> regions)
      : query_(query), regions_(std::move(regions)) {
    add_column("hits", [](const RegionTotals& region) { return Cell::number(region.hits); });
    const std::vector<SampleType>& types = query.profile.sample_types;
    for (size_t type = 0; type < types.size(); ++type) {
      const std::string& name = types[type].type;
      if (name == "hits" || name == "sampled") continue;
      add_measure(name, types[type].unit, [&](const auto& region) { return region.total[type]; });
      if (name != "wall" && name != "cpu") continue;
      add_measure(name + "_self", types[type].unit,
                  [&](const auto& region) { return region.self[type]; });
      if (name == "wall") add_spread();
    }
  }

  std::string data() && {
    add_column("marks", [](const RegionTotals& region) { return Cell::list(marks(region), "; "); });
    return table(columns_).render(query_.options, {}, [&](JsonWriter& json) {
      json.column("comments", query_.profile.comments);
    });
  }

  std::string text() const {
    std::string out;
    // As many tables as it takes to keep the lines short.
    for (std::span<const Column> left = columns_; !left.empty();) {
      const size_t count = columns_that_fit(left);
      out += table(left.first(count)).text() + "\n";
      left = left.subspan(count);
    }
    for (const RegionTotals& region : regions_) out += sampled_functions(region);
    for (const RegionTotals& region : regions_) {
      for (const std::string& mark : marks(region)) {
        out += fmt::format("marked hits of {}: {}\n", region.name, mark);
      }
    }
    for (const std::string& comment : query_.profile.comments) out += comment + "\n";
    return out;
  }

 private:
  struct Column {
    std::string heading;
    std::vector<Cell> cells;  // one for each region
  };

  template <class CellOf>
  void add_column(std::string heading, CellOf cell_of) {
    columns_.push_back({std::move(heading), {}});
    for (const RegionTotals& region : regions_) columns_.back().cells.push_back(cell_of(region));
  }

  // Empty for a location that was only counted.
  template <class ValueOf>
  void add_measure(std::string heading, std::string_view unit, ValueOf value_of) {
    add_column(std::move(heading), [&](const RegionTotals& region) {
      if (!region.spread) return Cell();
      return Cell::number(value_of(region), shown(value_of(region), unit));
    });
  }

  void add_spread() {
    add_measure("min", "ns", [](const RegionTotals& region) { return region.spread->min; });
    add_measure("median", "ns", [](const RegionTotals& region) { return region.spread->median; });
    add_measure("max", "ns", [](const RegionTotals& region) { return region.spread->max; });
  }

  std::string shown(int64_t value, std::string_view unit) const {
    if (unit == "count") return std::to_string(value);
    const std::string_view wanted = query_.options.unit;
    return format_value(static_cast<double>(value), unit,
                        unit_ratio(unit, wanted) ? wanted : "auto");
  }

  static size_t columns_that_fit(std::span<const Column> columns) {
    constexpr size_t kLineWidth = 80;
    constexpr size_t kCellWidth = 8;
    size_t count = 0;
    for (size_t width = 0; count < columns.size(); ++count) {
      width += std::max(kCellWidth, columns[count].heading.size()) + 2;
      if (width > kLineWidth) break;
    }
    return std::max<size_t>(1, count);
  }

  // Names go last, as in -top.
  ReportTable table(std::span<const Column> columns) const {
    std::vector<std::string> headings;
    for (const Column& column : columns) headings.push_back(column.heading);
    headings.emplace_back("region");
    ReportTable result(std::move(headings));
    for (size_t row = 0; row < regions_.size(); ++row) {
      std::vector<Cell> cells;
      for (const Column& column : columns) cells.push_back(column.cells[row]);
      cells.push_back(Cell::text(regions_[row].name));
      result.add_row(std::move(cells));
    }
    return result;
  }

  static std::vector<std::string> marks(const RegionTotals& region) {
    std::vector<std::string> found;
    for (const auto& [mark, hits] : region.marks) found.push_back(fmt::format("{} {}", hits, mark));
    return found;
  }

  std::string sampled_functions(const RegionTotals& region) const {
    constexpr size_t kShown = 5;
    if (region.sampled.empty()) return "";
    std::string out = fmt::format("sampled in {}:\n", region.name);
    for (size_t rank = 0; rank < std::min(kShown, region.sampled.size()); ++rank) {
      const auto& [function, time] = region.sampled[rank];
      const std::string name = function == region.name ? region.name : short_name(function);
      out += fmt::format("{:>10}  {}\n", shown(time, "ns"), name);
    }
    return out + "\n";
  }

  const Query& query_;
  std::vector<RegionTotals> regions_;
  std::vector<Column> columns_;
};

}  // namespace

Result<Report> regions_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(std::vector<RegionTotals> regions, region_totals(query));
  if (query.profile.has_trials()) {
    return fail(
        "-regions would add up the runs; for their means, give -compare -runs or -top -runs, "
        "with -sample_index=wall");
  }
  RegionsReport report(query, std::move(regions));
  return Report{wants_data(query.options) ? std::move(report).data() : report.text()};
}

}  // namespace profscope
