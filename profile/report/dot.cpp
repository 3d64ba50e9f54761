#include "profile/report/dot.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/query/names/names.h"
#include "profile/report/legend.h"
#include "profile/report/reports.h"

namespace profscope {
namespace {

// In characters. Graphviz refuses a string of over 16 kB, and an escaped character takes up to 5.
constexpr size_t kMaxLabelLine = 60;
constexpr size_t kMaxLegendLine = 120;
constexpr size_t kMaxTooltipName = 800;
constexpr size_t kMaxLabelLines = 24;

// Graphviz expands backslash sequences once in a label and twice in a tooltip.
enum class DotContext : uint8_t { kLabel, kTooltip };

std::string escape_dot(std::string_view text, size_t limit,
                       DotContext context = DotContext::kLabel) {
  std::string out;
  for (size_t count = 0; !text.empty(); ++count) {
    if (count == limit) return out + "…";
    const size_t length = utf8_sequence_length(text);
    const std::string_view character = text.substr(0, std::max<size_t>(length, 1));
    text.remove_prefix(character.size());
    if (character == "\\") {
      out += context == DotContext::kLabel ? R"(\\)" : R"(\\\\)";
    } else if (character == "\"") {
      out += "\\\"";
    } else if (character == "&") {
      out += "&amp;";
    } else if (is_space(character[0])) {
      out += ' ';
    } else if (length == 0 || static_cast<unsigned char>(character[0]) < ' ' ||
               character == "\uFFFE" || character == "\uFFFF") {
      out += "\uFFFD";  // SVG could not carry it
    } else {
      out += character;
    }
  }
  return out;
}

std::string dot_tooltip(std::string_view text) {
  return escape_dot(text, kMaxTooltipName, DotContext::kTooltip);
}

std::string dot_lines(std::span<const std::string> lines, size_t width, std::string_view line_end) {
  std::string out;
  for (size_t i = 0; i < lines.size(); ++i) {
    // A legend ends with what matters most, so the middle is what goes.
    if (i == kMaxLabelLines / 2 && lines.size() > kMaxLabelLines + 1) {
      out.append("…").append(line_end);
      i = lines.size() - kMaxLabelLines / 2;
    }
    out.append(escape_dot(lines[i], width)).append(line_end);
  }
  return out;
}

// "http.(*conn).serve" as "http", "(*conn)" and "serve": a narrow box lays out better.
std::vector<std::string> split_at_scopes(std::string_view name) {
  std::vector<std::string> parts(1);
  int depth = 0;
  while (!name.empty()) {
    if (contains("([<{", name.substr(0, 1))) ++depth;
    if (contains(")]>}", name.substr(0, 1))) --depth;
    const bool may_break = depth == 0 && !parts.back().empty() && name.size() > 2;
    if (may_break && (consume_prefix(name, "::") || consume_prefix(name, "."))) {
      parts.emplace_back();
    } else {
      parts.back() += name[0];
      name.remove_prefix(1);
    }
  }
  return parts;
}

// From grey towards red for a share of 1, and towards green for -1.
std::string heat_color(double share, bool is_fill) {
  using Rgb = std::array<double, 3>;
  const Rgb cold = is_fill ? Rgb{238, 238, 238} : Rgb{168, 168, 168};
  const Rgb gain = is_fill ? Rgb{246, 200, 190} : Rgb{184, 16, 0};
  const Rgb loss = is_fill ? Rgb{196, 232, 204} : Rgb{0, 140, 64};
  const Rgb& hot = share < 0 ? loss : gain;
  const double heat = std::sqrt(std::min(std::abs(share), 1.0));
  const auto mix = [&](size_t i) { return std::lround(cold[i] + (hot[i] - cold[i]) * heat); };
  return fmt::format("#{:02x}{:02x}{:02x}", mix(0), mix(1), mix(2));
}

class DotWriter {
 public:
  DotWriter(const GraphReport& drawing, DotStyle style)
      : report_(drawing), graph_(drawing.graph), is_embedded_(style == DotStyle::kEmbedded) {
    for (const Vertex& vertex : graph_.listed()) {
      largest_flat_ = std::max(largest_flat_, std::abs(vertex.flat.value()));
    }
  }

  std::string write(const Options& options) && {
    out_ = fmt::format("digraph \"{}\" {{\n", dot_tooltip(title()));
    if (is_embedded_) out_ += "bgcolor=transparent\n";
    out_ += fmt::format("node [shape=box style=\"{}\" fillcolor=\"#f8f8f8\" fontname=Helvetica]\n",
                        is_embedded_ ? "filled,rounded" : "filled");
    // A page packs the ranks so closely that a full arrowhead would reach its edge's label.
    out_ += fmt::format("edge [fontname=Helvetica fontsize=11{}]\n",
                        is_embedded_ ? " arrowsize=0.6" : "");
    if (!is_embedded_) write_legend(options);
    for (size_t i = 0; i < graph_.listed_count; ++i) {
      write_vertex(graph_.listed()[i], i + 1);
      write_nodelets(graph_.listed()[i], i + 1);
    }
    for (const Edge& edge : graph_.edges) write_edge(edge);
    return std::move(out_) + "}\n";
  }

 private:
  std::string_view title() const {
    const std::string_view binary = main_binary_name(report_.selection.profile);
    return binary.empty() ? "unnamed" : binary;
  }

  double share(const Weight& weight) const {
    const auto total = static_cast<double>(report_.total());
    return total == 0 ? 0 : static_cast<double>(weight.value()) / std::abs(total);
  }

  std::string amount(int64_t value) const {
    return fmt::format("{} ({})", report_.format(value), bare_percent(value, report_.total()));
  }

  void write_legend(const Options& options) {
    const std::string legend = report_.legend(options) +
                               "\nSize is flat value, colour is cumulative value.\n"
                               "A dotted edge passes over nodes that were dropped.";
    const std::vector<std::string_view> views = split(legend, '\n');
    const std::vector<std::string> lines(views.begin(), views.end());
    out_ += fmt::format(
        "subgraph cluster_L {{ legend [id=legend fontsize=16 label=\"{}\" tooltip=\"{}\"] }}\n",
        dot_lines(lines, kMaxLegendLine, "\\l"), dot_tooltip(title()));
  }

  std::vector<std::string> name_lines(const Vertex& vertex) const {
    Node place = report_.node(vertex);
    std::vector<std::string> lines;
    if (!place.name.empty()) {
      const std::string name = short_name(place.name);
      lines = is_embedded_ ? std::vector{name} : split_at_scopes(name);
    }
    if (place.name.empty() || !place.file.empty() || place.line != 0) {
      place.name = {};
      if (!place.file.empty()) place.file = base_name(place.file);
      lines.push_back(place.label());
    } else if (place.address != 0) {
      lines.push_back(fmt::format("{:016x}", place.address));
    }
    return lines;
  }

  void append_value_lines(std::vector<std::string>& lines, int64_t flat, int64_t cum) const {
    if (is_embedded_ && flat != cum) {
      lines.push_back(report_.format(flat) + " of " + amount(cum));
    } else if (flat == 0) {
      lines.push_back(cum == 0 ? "0" : "0 of " + amount(cum));
    } else {
      lines.push_back(amount(flat));
      if (cum != flat) lines.push_back("of " + amount(cum));
    }
  }

  // The area of the text follows the flat value.
  int font_size(int64_t flat) const {
    const auto [least, growth] = is_embedded_ ? std::pair(12, 8) : std::pair(8, 16);
    if (flat == 0) return least;
    const double part = std::abs(static_cast<double>(flat)) / static_cast<double>(largest_flat_);
    return least + static_cast<int>(std::ceil(growth * std::sqrt(part)));
  }

  void write_vertex(const Vertex& vertex, size_t number) {
    std::vector<std::string> lines = name_lines(vertex);
    append_value_lines(lines, vertex.flat.value(), vertex.cum.value());
    out_ += fmt::format(
        "N{0} [label=\"{1}\" id=\"node{0}\" class=\"function\" fontsize={2} tooltip=\"{3} ({4})\" "
        "color=\"{5}\" fillcolor=\"{6}\"]\n",
        number, dot_lines(lines, kMaxLabelLine, "\\n"), font_size(vertex.flat.value()),
        dot_tooltip(vertex.label), dot_tooltip(report_.format(vertex.cum.value())),
        heat_color(share(vertex.cum), false), heat_color(share(vertex.cum), true));
  }

  void write_nodelets(const Vertex& vertex, size_t number) {
    const std::string owner = fmt::format("N{}", number);
    std::string parent_of_sizes = owner;
    for (size_t i = 0; i < vertex.nodelets.size(); ++i) {
      const Nodelet& nodelet = vertex.nodelets[i];
      const std::string name = fmt::format("{}_{}", owner, i);
      const std::string value = report_.format(nodelet.weight.value());
      out_ += fmt::format(
          "{0} [label=\"{1}\" id=\"{0}\" class=\"nodelet\" fontsize={2} shape=box3d style=filled "
          "tooltip=\"{3}\"]\n{4} -> {0} [label=\" {5}\" class=\"nodelet\" weight=100 "
          "tooltip=\"{3}\" labeltooltip=\"{3}\"]\n",
          name, dot_lines(nodelet.lines, kMaxLabelLine, "\\n"), is_embedded_ ? 10 : 8,
          dot_tooltip(value), nodelet.is_size ? parent_of_sizes : owner,
          escape_dot(value, kMaxLabelLine));
      if (!nodelet.is_size) parent_of_sizes = name;
    }
  }

  void write_edge(const Edge& edge) {
    const Vertex& caller = graph_.vertices[edge.caller];
    const std::string value = report_.format(edge.weight.value());
    const double part = std::min(std::abs(share(edge.weight)), 1.0);
    const std::string tooltip =
        fmt::format("{} {} {} ({})", dot_tooltip(caller.label), edge.residual ? "..." : "->",
                    dot_tooltip(graph_.vertices[edge.callee].label), dot_tooltip(value));
    // Heavy edges are kept short and straight, and an extra rank makes room for nodelets.
    out_ += fmt::format(
        "N{0} -> N{1} [label=\" {2}{3}\" class=\"call\" weight={4} penwidth={5:.1f} color=\"{6}\" "
        "tooltip=\"{7}\" labeltooltip=\"{7}\"{8}{9}]\n",
        index_of(edge.caller) + 1, index_of(edge.callee) + 1, escape_dot(value, kMaxLabelLine),
        edge.inlined ? "\\n (inline)" : "", 1 + static_cast<int>(part * 100),
        1 + part * (is_embedded_ ? 3 : 5), heat_color(share(edge.weight), false), tooltip,
        edge.residual ? " style=\"dotted\"" : "",
        caller.nodelets.empty() || is_embedded_ ? "" : " minlen=2");
  }

  const GraphReport& report_;
  const Graph& graph_;
  bool is_embedded_;
  int64_t largest_flat_ = 0;
  std::string out_;
};

}  // namespace

Result<GraphReport> make_drawing(const Query& query) {
  return GraphReport::make(query, GraphShape::trimmed(query.options, GraphShape::Use::kDrawing));
}

std::string write_dot(const GraphReport& drawing, const Options& options, DotStyle style) {
  return DotWriter(drawing, style).write(options);
}

Result<Report> dot_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(const GraphReport drawing, make_drawing(query));
  return Report{write_dot(drawing, query.options, DotStyle::kStandalone)};
}

}  // namespace profscope
