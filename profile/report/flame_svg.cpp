#include "profile/report/flame_svg.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>

#include "profile/base/escape.h"
#include "profile/base/hash.h"
#include "profile/base/text.h"
#include "profile/model/estimates.h"
#include "profile/query/names/names.h"
#include "profile/report/legend.h"
#include "profile/report/reports.h"
#include "profile/report/table.h"
#include "profile/report/value_format.h"

namespace profscope {
namespace {

constexpr int kFlameMargin = 10;
constexpr int kFlameHeader = 52;
constexpr int kFlameRow = 18;
constexpr double kFlameCharacter = 6.7;  // the width of a monospaced one at 11 pixels

// Paul Tol's "light" scheme, which colour-blind people can tell apart.
constexpr std::array<std::string_view, 8> kPackageFills = {
    "#ee8866", "#77aadd", "#eedd88", "#44bb99", "#ffaabb", "#99ddff", "#bbcc33", "#ddbb66"};

// From grey to orange for growth, and to blue for shrinkage.
std::string change_fill(const FlameBox& box) {
  const auto before = static_cast<double>(box.before);
  const auto after = static_cast<double>(box.after);
  const double change = (after - before) / std::max({std::abs(before), std::abs(after), 1.0});
  const std::array<int, 3> pole =
      change > 0 ? std::array{238, 136, 102} : std::array{119, 170, 221};
  std::string fill = "#";
  for (const int channel : pole) {
    fill +=
        fmt::format("{:02x}", std::lround(226 + (channel - 226) * std::min(std::abs(change), 1.0)));
  }
  return fill;
}

std::string fitted_text(std::string_view text, double pixels) {
  const auto room = static_cast<size_t>(std::max(pixels / kFlameCharacter, 0.0));
  if (room < 3) return "";
  const std::string_view start = first_characters(text, room);
  return start.size() == text.size() ? std::string(text)
                                     : fmt::format("{}…", first_characters(text, room - 1));
}

class FlamePicture {
 public:
  FlamePicture(const Flame& flame, const Options& options, const FlameRequest& request)
      : flame_(flame),
        selection_(flame.selection),
        format_(selection_.type(), options),
        request_(request) {
    for (const FlameBox& box : flame.boxes) depth_ = std::max(depth_, box.depth);
  }

  std::string draw(const Options& options) const {
    std::string boxes;
    for (const FlameBox& box : flame_.boxes) boxes += draw_box(box);
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" "
        "viewBox=\"0 0 {0} {1}\" font-family=\"monospace\" font-size=\"11\" fill=\"#1c1c1c\">\n"
        "<style>g:hover rect {{ stroke: #1c1c1c }} text {{ pointer-events: none }}</style>\n"
        "<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n"
        "<text x=\"{2}\" y=\"22\" font-size=\"14\" font-weight=\"bold\">{3}</text>\n"
        "<text x=\"{2}\" y=\"40\" fill=\"#666\">{4}</text>\n{5}</svg>\n",
        request_.pixels + 2 * int64_t{kFlameMargin},
        kFlameHeader + (int64_t{depth_} + 1) * kFlameRow + kFlameMargin, kFlameMargin,
        escape_markup(title()), escape_markup(subtitle(options)), boxes);
  }

 private:
  std::string title() const {
    const std::string_view binary = main_binary_name(selection_.profile);
    return fmt::format("{}{}{}: {}", binary, binary.empty() ? "" : " ", selection_.type().type,
                       amount(flame_.boxes.front()));
  }

  std::string subtitle(const Options& options) const {
    std::string text;
    const std::string legend = census_legend(selection_) + filter_legend(options);
    for (const std::string_view word : split_fields(legend)) text.append(word).append(" ");
    if (has_estimated_stacks(selection_.profile)) text += kEstimatedStacks;
    return fitted_text(text, static_cast<double>(request_.pixels));
  }

  std::string amount(const FlameBox& box) const {
    if (selection_.is_comparison) {
      return fmt::format("{} -> {} ({})", format_(box.before), format_(box.after),
                         format_.change(box.value()));
    }
    return fmt::format("{}, {}", format_(box.value()),
                       bare_percent(box.value(), selection_.totals.reference));
  }

  std::string fill(const FlameBox& box, const Node& node) const {
    if (selection_.is_comparison || box.value() < 0) return change_fill(box);
    if (box.node == kNone<NodeId>) return "#e2e2e2";
    const std::string_view package = code_origin(selection_.profile, node).package;
    return std::string(kPackageFills[hash_text(package) % kPackageFills.size()]);
  }

  double x_of(int64_t position) const {
    const int64_t span = std::max<int64_t>(flame_.boxes[flame_.zoom_depth].width, 1);
    const double fraction = static_cast<double>(position) / static_cast<double>(span);
    const double across = (fraction - request_.from) / (request_.to - request_.from);
    return kFlameMargin + std::clamp(across, 0.0, 1.0) * static_cast<double>(request_.pixels);
  }

  std::string draw_box(const FlameBox& box) const {
    const Node root{.name = "all"};
    const Node& node = box.node == kNone<NodeId> ? root : selection_.nodes()[box.node];
    const double x = x_of(box.start);
    const double width = x_of(box.start + box.width) - x;
    const int64_t y =
        kFlameHeader + int64_t{request_.upward ? depth_ - box.depth : box.depth} * kFlameRow;
    std::string markup = fmt::format(
        R"(<g><title>{}{} ({})</title><rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" fill="{}"/>)",
        escape_markup(node.label()), box.inlined ? " (inline)" : "", escape_markup(amount(box)), x,
        y, std::max(width - 0.5, 0.5), kFlameRow - 1, fill(box, node));
    if (const std::string text = fitted_text(short_label(node), width - 6); !text.empty()) {
      markup += fmt::format(R"(<text x="{:.1f}" y="{}"{}>{}</text>)", x + 3, y + 12,
                            box.inlined ? R"( font-style="italic")" : "", escape_markup(text));
    }
    return markup + "</g>\n";
  }

  const Flame& flame_;
  const Selection& selection_;
  ValueFormat format_;
  const FlameRequest& request_;
  uint32_t depth_ = 0;
};

}  // namespace

Result<std::string> write_flame_svg(const Query& query, const FlameRequest& request) {
  TRY_ASSIGN(const Flame flame, build_flame(query, request));
  return FlamePicture(flame, query.options, request).draw(query.options);
}

Result<Report> flamegraph_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(std::string picture, write_flame_svg(query, {}));
  return Report{std::move(picture)};
}

}  // namespace profscope
