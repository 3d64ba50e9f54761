// -chart: a heap over time, as SVG.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "profile/base/escape.h"
#include "profile/model/units.h"
#include "profile/query/series.h"
#include "profile/report/reports.h"
#include "profile/report/time_plot.h"
#include "profile/report/value_format.h"

namespace profscope {
namespace {

constexpr TimePlot::Area kHeapArea{80, 48, 780, 500};
constexpr double kHeapChartWidth = 1280;
constexpr double kHeapLegendRow = 18;

class HeapPainter {
 public:
  HeapPainter(const Series& series, const Options& options)
      : series_(series),
        chart_(chart_series(series, options.bands, static_cast<size_t>(kHeapArea.width))),
        style_(options.chart_style),
        format_(series.selection.type(), options),
        plot_(plot_with_axis()) {
    if (style_ == "normalized" || style_ == "stream") chart_.lines.clear();  // another scale
    ceiling_ = style_ == "normalized" ? 1 : static_cast<double>(highest_value());
  }

  std::string paint() && {
    paint_scale();
    std::vector<double> floor = baseline();
    for (size_t layer = 0; layer < chart_.layers.size(); ++layer) paint_layer(layer, floor);
    paint_gaps();
    paint_markers();
    for (size_t line = 0; line < chart_.lines.size(); ++line) paint_line(line);
    const double height = std::max(paint_legend(), kHeapArea.bottom()) + 36;
    return std::move(plot_).finish(title(), kHeapChartWidth, height);
  }

 private:
  // An axis that holds all that is drawn.
  TimePlot plot_with_axis() const {
    std::vector<int64_t> times;
    for (const Census& taken : series_.censuses) times.push_back(taken.time);
    for (const Marker& marker : chart_.markers) times.push_back(marker.time);
    for (const SeriesChart::Line& line : chart_.lines) {
      for (const Reading& reading : line.readings) times.push_back(reading.time);
    }
    if (times.empty()) times.push_back(0);
    const auto [first, last] = std::minmax_element(times.begin(), times.end());
    return {kHeapArea, *first, *last};
  }

  const Census& census(size_t point) const { return series_.censuses[chart_.censuses[point]]; }
  double total(size_t point) const {
    return static_cast<double>(series_.totals[chart_.censuses[point]]);
  }
  double y(double value) const { return kHeapArea.bottom() - kHeapArea.height * value / ceiling_; }

  std::string_view colour(size_t layer) const {
    return chart_.layers[layer].band == nullptr ? "#b9b9b9" : chart_colour(layer);
  }
  static std::string_view line_style(size_t line) {
    return line == 0 ? R"(stroke="#222")" : R"(stroke="#222" stroke-dasharray="5 3")";
  }

  int64_t highest_value() const {
    int64_t highest = 1;
    const auto include = [&](const std::vector<int64_t>& values) {
      for (const int64_t value : values) highest = std::max(highest, value);
    };
    if (style_ != "lines") include(series_.totals);
    for (const SeriesChart::Layer& layer : chart_.layers) include(layer.values);
    for (const SeriesChart::Line& line : chart_.lines) {
      for (const Reading& reading : line.readings) highest = std::max(highest, reading.value);
    }
    return highest;
  }

  std::string title() const {
    std::string text(job_of(series_.selection.profile));
    if (text.empty()) text = series_.selection.type().type;
    if (series_.censuses.empty()) return text + ": no censuses";
    const auto peak = std::max_element(series_.totals.begin(), series_.totals.end());
    const Census& largest = series_.censuses[static_cast<size_t>(peak - series_.totals.begin())];
    return fmt::format("{}: {} censuses, the largest {} at {}s", text, series_.censuses.size(),
                       format_(*peak), format_fixed(largest.time, 9));
  }

  void paint_scale() {
    const bool is_share = style_ == "normalized";
    double step = is_share ? 0.25 : std::max(round_step(ceiling_, 8), 1.0);
    if (!is_share && series_.selection.type().unit == "bytes") {
      const double unit = std::pow(1024.0, std::floor(std::log2(ceiling_) / 10));
      step = std::max(unit * round_step(ceiling_ / unit, 8), 1.0);
    }
    for (int tick = 0; tick * step <= ceiling_ && tick * step < 0x1p62; ++tick) {
      const double value = tick * step;
      plot_.add(fmt::format("<path d=\"M{} {:.1f}H{}\" stroke=\"#e4e4e4\"/>\n", kHeapArea.left - 4,
                            y(value), kHeapArea.right()));
      plot_.text(kHeapArea.left - 8, y(value) + 4,
                 is_share ? fmt::format("{}%", tick * 25) : format_(std::llround(value)), 12,
                 "text-anchor=\"end\"");
    }
  }

  std::vector<double> baseline() const {
    std::vector<double> floor(chart_.censuses.size());
    if (style_ != "stream") return floor;
    for (size_t point = 0; point < floor.size(); ++point)
      floor[point] = (ceiling_ - total(point)) / 2;
    return floor;
  }

  // One piece for each run of censuses between gaps; closed along `floor` if there is one.
  std::string outline(const std::vector<double>& top, const std::vector<double>* floor) const {
    std::string path;
    for (size_t begin = 0, end = 0; begin < top.size(); begin = end + 1) {
      for (end = begin; end < top.size() && !census(end).failed;) ++end;
      const double half_width = end - begin == 1 ? 2 : 0;  // a lone census would be invisible
      const auto visit = [&](char command, size_t point, double value, double shift) {
        path +=
            fmt::format("{}{:.1f} {:.1f}", command, plot_.x(census(point).time) + shift, y(value));
        if (shift != 0) path += fmt::format("h{}", -2 * shift);
      };
      for (size_t point = begin; point < end; ++point) {
        visit(point == begin ? 'M' : 'L', point, top[point], -half_width);
      }
      if (floor == nullptr) continue;
      for (size_t point = end; point-- > begin;) visit('L', point, (*floor)[point], half_width);
    }
    return path;
  }

  void paint_layer(size_t index, std::vector<double>& floor) {
    const SeriesChart::Layer& layer = chart_.layers[index];
    std::vector<double> top = floor;
    for (size_t point = 0; point < top.size(); ++point) {
      const double whole = style_ == "normalized" ? std::max(total(point), 1.0) : 1;
      top[point] += static_cast<double>(layer.values[point]) / whole;
    }
    const bool is_line = style_ == "lines";
    plot_.add(fmt::format("<path class=\"band\" d=\"{}\" {}=\"{}\"><title>{}</title></path>\n",
                          outline(top, is_line ? nullptr : &floor),
                          is_line ? R"(fill="none" stroke-width="1.5" stroke)" : "fill",
                          colour(index), escape_markup(layer.name())));
    if (!is_line) floor = std::move(top);
  }

  void paint_gaps() {
    for (size_t point = 0; point < chart_.censuses.size(); ++point) {
      if (!census(point).failed) continue;
      plot_.add(
          fmt::format("<path d=\"M{:.1f} {}V{}\" stroke=\"#d64b4b\" stroke-width=\"3\" "
                      "stroke-dasharray=\"2 4\">"
                      "<title>This census failed</title></path>\n",
                      plot_.x(census(point).time), kHeapArea.top, kHeapArea.bottom()));
    }
  }

  void paint_markers() {
    double free_from = 0;  // a name is left out where it would run into the one before
    for (const Marker& marker : chart_.markers) {
      const double x = plot_.x(marker.time);
      const std::string_view name = series_.selection.profile.text(marker.name);
      plot_.add(
          fmt::format("<path d=\"M{:.1f} {}V{}\" stroke=\"#555\" "
                      "stroke-opacity=\".5\"><title>{}</title></path>\n",
                      x, kHeapArea.top, kHeapArea.bottom(), escape_markup(name)));
      if (x < free_from) continue;
      plot_.text(kHeapArea.top + 2, -x - 3, name, 40, R"x(transform="rotate(90)" font-size="11")x");
      free_from = x + 13;
    }
  }

  void paint_line(size_t index) {
    std::string path;
    for (const Reading& reading : chart_.lines[index].readings) {
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', plot_.x(reading.time),
                          y(static_cast<double>(reading.value)));
    }
    plot_.add(fmt::format("<path d=\"{}\" fill=\"none\" {}/>\n", path, line_style(index)));
  }

  // In the order that the picture has them, from the top. Returns where it ends.
  double paint_legend() {
    const double left = kHeapArea.right() + 24;
    double row = kHeapArea.top;
    const auto name = [&](std::string_view text) {
      plot_.text(left + 22, row + 10, text, 54);
      row += kHeapLegendRow;
    };
    for (size_t line = 0; line < chart_.lines.size(); ++line) {
      plot_.add(fmt::format("<path d=\"M{} {}h16\" {}/>\n", left, row + 6, line_style(line)));
      name(chart_.lines[line].name);
    }
    for (size_t layer = chart_.layers.size(); layer-- > 0;) {
      plot_.add(fmt::format("<rect x=\"{}\" y=\"{}\" width=\"16\" height=\"12\" fill=\"{}\"/>\n",
                            left, row, colour(layer)));
      name(chart_.layers[layer].name());
    }
    return row;
  }

  const Series& series_;
  SeriesChart chart_;
  std::string style_;
  ValueFormat format_;
  TimePlot plot_;
  double ceiling_ = 1;
};

}  // namespace

Result<Report> chart_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(const Series series, build_series(query));
  return Report{HeapPainter(series, query.options).paint()};
}

}  // namespace profscope
