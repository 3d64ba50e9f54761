// -chart: a heap over time, as SVG.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "profile/base/escape.h"
#include "profile/model/units.h"
#include "profile/query/heap/series.h"
#include "profile/report/reports.h"
#include "profile/report/time_plot.h"
#include "profile/report/value_format.h"

namespace profscope {
namespace {

constexpr TimePlot::Area kHeapArea{80, 48, 780, 500};
// The heap's size is often several times the bands' sum, so the lines have a scale of their own.
constexpr double kLinesHeight = 110;
constexpr double kLinesGap = 24;
constexpr double kHeapChartWidth = 1280;
constexpr double kHeapLegendRow = 18;

// Values from 0 to `ceiling`, in a strip of the picture.
struct ValueAxis {
  double top = 0;
  double bottom = 0;
  double ceiling = 1;
  double y(double value) const { return bottom - (bottom - top) * value / ceiling; }
};

class HeapPainter {
 public:
  HeapPainter(const Series& series, const Options& options)
      : series_(series),
        chart_(chart_series(series, options.bands, static_cast<size_t>(kHeapArea.width))),
        style_(options.chart_style),
        format_(series.selection.type(), options),
        plot_(plot_with_axis()) {
    const double top = kHeapArea.top + (chart_.lines.empty() ? 0 : kLinesHeight + kLinesGap);
    bands_axis_ = {top, kHeapArea.bottom(), is_normalized() ? 1 : highest_band_value()};
    const double height = chart_.layers.empty() ? kHeapArea.height : kLinesHeight;
    lines_axis_ = {kHeapArea.top, kHeapArea.top + height, highest_reading()};
  }

  std::string paint() && {
    if (!chart_.layers.empty()) paint_scale(bands_axis_, 8, is_normalized());
    if (!chart_.lines.empty()) paint_scale(lines_axis_, chart_.layers.empty() ? 8 : 4, false);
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
    return {kHeapArea, *first < *last / 10 ? 0 : *first, *last};
  }

  const Census& census(size_t point) const { return series_.censuses[chart_.censuses[point]]; }
  double total(size_t point) const {
    return static_cast<double>(series_.totals[chart_.censuses[point]]);
  }
  bool is_normalized() const { return style_ == "normalized"; }
  // An empty census has no shares.
  bool is_drawn(size_t point) const {
    return !census(point).failed && (!is_normalized() || total(point) != 0);
  }

  std::string_view colour(size_t layer) const {
    return chart_.layers[layer].band == nullptr ? "#b9b9b9" : chart_colour(layer);
  }
  static std::string_view line_style(size_t line) {
    return line == 0 ? R"(stroke="#222")" : R"(stroke="#222" stroke-dasharray="5 3")";
  }

  double highest_band_value() const {
    int64_t highest = 1;
    const auto include = [&](const std::vector<int64_t>& values) {
      for (const int64_t value : values) highest = std::max(highest, value);
    };
    if (style_ != "lines") include(series_.totals);
    for (const SeriesChart::Layer& layer : chart_.layers) include(layer.values);
    return static_cast<double>(highest);
  }

  double highest_reading() const {
    int64_t highest = 1;
    for (const SeriesChart::Line& line : chart_.lines) {
      for (const Reading& reading : line.readings) highest = std::max(highest, reading.value);
    }
    return static_cast<double>(highest);
  }

  std::string title() const {
    std::string text(job_of(series_.selection.profile));
    if (text.empty()) text = series_.selection.type().type;
    if (series_.censuses.empty()) return text + ": no censuses";
    const auto peak = std::max_element(series_.totals.begin(), series_.totals.end());
    const Census& largest = series_.censuses[static_cast<size_t>(peak - series_.totals.begin())];
    const size_t count = series_.censuses.size();
    return fmt::format(
        "{}: {} {} at {}s", text,
        count == 1 ? "one census, of" : fmt::format("{} censuses, the largest", count),
        format_(*peak), format_fixed(largest.time / 1000, 6));
  }

  void paint_scale(const ValueAxis& axis, int most_ticks, bool is_share) {
    double step = is_share ? 0.25 : std::max(round_step(axis.ceiling, most_ticks), 1.0);
    if (!is_share && series_.selection.type().unit == "bytes") {
      const double unit = std::pow(1024.0, std::floor(std::log2(axis.ceiling) / 10));
      step = std::max(unit * round_step(axis.ceiling / unit, most_ticks), 1.0);
    }
    for (int tick = 0; tick * step <= axis.ceiling && tick * step < 0x1p62; ++tick) {
      const double value = tick * step;
      plot_.add(fmt::format("<path d=\"M{} {:.1f}H{}\" stroke=\"#e4e4e4\"/>\n", kHeapArea.left - 4,
                            axis.y(value), kHeapArea.right()));
      plot_.text(kHeapArea.left - 8, axis.y(value) + 4,
                 is_share ? fmt::format("{}%", tick * 25) : format_(std::llround(value)), 12,
                 "text-anchor=\"end\"");
    }
  }

  std::vector<double> baseline() const {
    std::vector<double> floor(chart_.censuses.size());
    if (style_ != "stream") return floor;
    for (size_t point = 0; point < floor.size(); ++point)
      floor[point] = (bands_axis_.ceiling - total(point)) / 2;
    return floor;
  }

  // One piece for each run of censuses between gaps; closed along `floor` if there is one.
  std::string outline(const std::vector<double>& top, const std::vector<double>* floor) const {
    std::string path;
    for (size_t begin = 0, end = 0; begin < top.size(); begin = end + 1) {
      for (end = begin; end < top.size() && is_drawn(end);) ++end;
      const double half_width = end - begin == 1 ? 2 : 0;  // a lone census would be invisible
      const auto visit = [&](char command, size_t point, double value, double shift) {
        path += fmt::format("{}{:.1f} {:.1f}", command, plot_.x(census(point).time) + shift,
                            bands_axis_.y(value));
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
      const double whole = is_normalized() ? std::max(total(point), 1.0) : 1;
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
                          lines_axis_.y(static_cast<double>(reading.value)));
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
    row = std::max(row, bands_axis_.top);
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
  ValueAxis bands_axis_;
  ValueAxis lines_axis_;
};

}  // namespace

Result<Report> chart_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(const Series series, build_chart_series(query));
  return Report{HeapPainter(series, query.options).paint()};
}

}  // namespace profscope
