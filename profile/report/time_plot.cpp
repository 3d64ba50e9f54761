#include "profile/report/time_plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "profile/base/escape.h"
#include "profile/base/text.h"
#include "profile/model/event_names.h"
#include "profile/model/units.h"
#include "profile/report/table.h"

namespace profscope {

TimePlot::TimePlot(Area area, int64_t start, int64_t end)
    : area_(area), start_(start), end_(std::max(end, start + 1)) {
  const auto step =
      static_cast<int64_t>(std::max(round_step(static_cast<double>(end_ - start_), 10), 1.0));
  for (int64_t tick = start_ / step; tick <= end_ / step; ++tick) {
    if (tick * step < start_) continue;
    const double at = x(tick * step);
    add(fmt::format("<path d=\"M{:.1f} {}V{}\" stroke=\"#e4e4e4\"/>\n", at, area.top,
                    area.bottom() + 4));
    text(at, area.bottom() + 18, format_fixed(tick * step, 9) + "s", 20, "text-anchor=\"middle\"");
  }
}

double TimePlot::x(int64_t time) const {
  return area_.left + area_.width * static_cast<double>(std::clamp(time, start_, end_) - start_) /
                          static_cast<double>(end_ - start_);
}

void TimePlot::text(double x, double y, std::string_view content, size_t most,
                    std::string_view attributes) {
  const std::string_view start = first_characters(content, most);
  const std::string shown =
      start.size() == content.size()
          ? escape_markup(content)
          : fmt::format("{}…<title>{}</title>", escape_markup(start), escape_markup(content));
  add(fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes, shown));
}

std::string TimePlot::finish(std::string_view title, double width, double height) && {
  text(12, 22, title, 130, R"(font-size="15" font-weight="bold")");
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} "
      "{1}\" "
      "font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\">\n"
      "<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n{2}</svg>\n",
      width, height, body_);
}

std::string_view job_of(const Profile& profile) {
  for (std::string_view comment : profile.comments) {
    if (consume_prefix(comment, kJobComment)) return comment;
  }
  return {};
}

std::string_view chart_colour(size_t index) {
  static constexpr std::array<std::string_view, 16> kColours = {
      "#3b6fb6", "#ee8a2c", "#3f9e58", "#d64b4b", "#8e68c0", "#2fb0b8", "#d9b626", "#de74b0",
      "#8c5f45", "#9bbde6", "#f6c08a", "#a0d49a", "#f0a3a0", "#c7b3e0", "#6f7d2c", "#1f4466"};
  return kColours[index % kColours.size()];
}

double round_step(double length, int most) {
  const double least = length / most;
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

}  // namespace profscope
