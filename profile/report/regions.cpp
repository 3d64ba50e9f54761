// The table of a region profile: hits, the spread of their wall time, and every counter.
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/json_writer.h"
#include "profile/model/units.h"
#include "profile/query/region_totals.h"
#include "profile/report/reports.h"

namespace profscope {
namespace {

using RegionColumn = std::vector<std::string>;  // a heading, then a cell for each region

// As many tables as it takes to keep the lines short. Names go last, as in -top.
std::string region_tables(const std::vector<RegionColumn>& columns,
                          const std::vector<RegionTotals>& regions) {
  constexpr size_t kWidth = 80;
  std::string out;
  std::vector<std::string> lines(regions.size() + 1);
  const auto flush = [&] {
    for (size_t row = 0; row < lines.size(); ++row) {
      const std::string_view name = row == 0 ? "region" : std::string_view(regions[row - 1].name);
      out += fmt::format("{}{}\n", std::exchange(lines[row], {}), name);
    }
    out += '\n';
  };
  for (const RegionColumn& column : columns) {
    size_t width = 0;
    for (const std::string& cell : column) width = std::max(width, cell.size());
    if (!lines[0].empty() && lines[0].size() + width > kWidth) flush();
    for (size_t row = 0; row < lines.size(); ++row) {
      lines[row] += fmt::format("{:>{}}  ", column[row], width);
    }
  }
  if (!lines[0].empty()) flush();
  return out;
}

class RegionText {
 public:
  RegionText(const Query& query, const std::vector<RegionTotals>& regions)
      : query_(query), regions_(regions) {}

  std::string write() const {
    std::vector<RegionColumn> times;
    std::vector<RegionColumn> counters;
    const std::vector<SampleType>& types = query_.profile.sample_types;
    times.push_back(column("hits", [](const auto& region) { return fmt::to_string(region.hits); }));
    for (size_t type = 0; type < types.size(); ++type) {
      const std::string& name = types[type].type;
      if (name == "hits" || name == "sampled") continue;
      const bool is_time = name == "wall" || name == "cpu";
      (is_time ? times : counters).push_back(counter(name, &RegionTotals::total, type));
      if (is_time) times.push_back(counter("self", &RegionTotals::self, type));
      if (name != "wall") continue;
      for (const auto& [heading, member] : RegionSpread::kFields) {
        times.push_back(measured(heading, "nanoseconds", [field = member](const auto& region) {
          return *region.spread.*field;
        }));
      }
    }
    std::string out = region_tables(times, regions_) + region_tables(counters, regions_);
    for (const RegionTotals& region : regions_) out += sampled_functions(region);
    for (const RegionTotals& region : regions_) {
      for (const auto& [mark, hits] : region.marks) {
        out +=
            fmt::format("{}: {} of {} hits marked \"{}\"\n", region.name, hits, region.hits, mark);
      }
    }
    for (const std::string& comment : query_.profile.comments) out += comment + "\n";
    return out;
  }

 private:
  std::string format(int64_t value, std::string_view unit) const {
    const std::string& wanted = query_.options.unit;
    if (unit == "count") return fmt::to_string(value);
    return format_value(static_cast<double>(value), unit,
                        unit_ratio(unit, wanted) ? wanted : "auto");
  }

  template <class Cell>
  RegionColumn column(std::string_view heading, Cell cell) const {
    RegionColumn cells = {std::string(heading)};
    for (const RegionTotals& region : regions_) cells.push_back(cell(region));
    return cells;
  }

  // A region that was only counted has a dash.
  template <class Value>
  RegionColumn measured(std::string_view heading, std::string_view unit, Value value) const {
    return column(heading, [&](const RegionTotals& region) {
      return region.spread ? format(value(region), unit) : "-";
    });
  }

  RegionColumn counter(std::string_view heading, std::vector<int64_t> RegionTotals::*values,
                       size_t type) const {
    return measured(heading, query_.profile.sample_types[type].unit,
                    [&](const RegionTotals& region) { return (region.*values)[type]; });
  }

  std::string sampled_functions(const RegionTotals& region) const {
    constexpr size_t kShown = 5;
    if (region.sampled.empty()) return "";
    std::string out = fmt::format("sampled in {}:\n", region.name);
    for (size_t rank = 0; rank < std::min(kShown, region.sampled.size()); ++rank) {
      const auto& [function, time] = region.sampled[rank];
      out += fmt::format("{:>10}  {}\n", format(time, "nanoseconds"), function);
    }
    return out + "\n";
  }

  const Query& query_;
  const std::vector<RegionTotals>& regions_;
};

std::string regions_json(const Profile& profile, const std::vector<RegionTotals>& regions) {
  JsonWriter json;
  const auto write_values = [&](std::string_view key, const std::vector<int64_t>& values) {
    json.object(key, [&] {
      for (size_t type = 0; type < values.size(); ++type) {
        const std::string& name = profile.sample_types[type].type;
        if (name != "hits") json.field(name, values[type]);
      }
    });
  };
  const auto write_pairs = [&](std::string_view key, const auto& pairs) {
    json.object(key, [&] {
      for (const auto& [name, value] : pairs) json.field(name, value);
    });
  };
  const auto write_region = [&](const RegionTotals& region) {
    json.field("name", region.name);
    json.field("hits", region.hits);
    write_pairs("marks", region.marks);
    if (!region.spread) return;
    for (const auto& [key, field] : RegionSpread::kFields) json.field(key, *region.spread.*field);
    write_values("total", region.total);
    write_values("self", region.self);
    write_pairs("functions", region.sampled);
  };
  json.object([&] {
    json.array("regions", [&] {
      for (const RegionTotals& region : regions) json.object([&] { write_region(region); });
    });
    json.column("comments", profile.comments);
  });
  return json.take() + "\n";
}

}  // namespace

Result<Report> regions_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(const std::vector<RegionTotals> regions, region_totals(query));
  if (query.options.json) return Report{regions_json(query.profile, regions)};
  return Report{RegionText(query, regions).write()};
}

}  // namespace profscope
