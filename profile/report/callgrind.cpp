// -callgrind, for KCachegrind and callgrind_annotate.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "profile/base/text.h"
#include "profile/report/graph_report.h"
#include "profile/report/legend.h"
#include "profile/report/reports.h"

namespace profscope {
namespace {

std::string on_one_line(std::string_view text, char blank) {
  std::string line(text);
  std::replace_if(line.begin(), line.end(), is_space, blank);
  return line;
}

// The format's name compression: "(7) name" the first time, "(7)" after that.
class CallgrindNames {
 public:
  std::string operator()(std::string_view name) {
    const std::string line = on_one_line(trim(name).empty() ? "???" : name, ' ');
    const auto [entry, is_new] = numbers_.try_emplace(line, numbers_.size() + 1);
    return fmt::format("({}){}", entry->second, is_new ? " " + line : "");
  }

 private:
  std::unordered_map<std::string, size_t> numbers_;
};

// Readers merge functions by file and name, so in a call tree a function that is reached in
// several ways gets a number for each: "parse [2/3]".
Table<VertexId, std::string> callgrind_function_names(const GraphReport& report) {
  const Graph& graph = report.graph;
  Table<VertexId, std::string> names;
  for (const Vertex& vertex : graph.vertices) {
    const std::string_view name = report.node(vertex).name;
    names.add(name.empty() ? vertex.label : std::string(name));
  }
  if (!report.shape.call_tree) return names;

  using Contexts = std::map<VertexId, size_t>;  // by caller
  std::map<std::pair<std::string_view, std::string>, Contexts> functions;
  Table<VertexId, std::pair<const Contexts*, size_t>> numbers;
  for (const VertexId id : graph.vertices.ids()) {
    const Vertex& vertex = graph.vertices[id];
    Contexts& contexts = functions[{report.node(vertex).file, names[id]}];
    const VertexId caller = vertex.in.empty() ? kNone<VertexId> : graph.edges[vertex.in[0]].caller;
    numbers.add({&contexts, contexts.try_emplace(caller, contexts.size() + 1).first->second});
  }
  for (const VertexId id : names.ids()) {
    const auto [contexts, number] = numbers[id];
    if (contexts->size() > 1) names[id] += fmt::format(" [{}/{}]", number, contexts->size());
  }
  return names;
}

// Costs are integers, so they are in a larger unit only if that loses nothing or -unit asks.
std::string callgrind_unit(const GraphReport& report, const Options& options) {
  const std::string& own = report.selection.type().unit;
  const std::string& unit = report.format.unit();
  if (unit == "minimum" || unit == "auto") return own;
  if (options.unit != "minimum") return unit;
  const auto is_whole = [&](const Vertex& vertex) {
    const double cost = report.format.convert(vertex.flat.value(), unit);
    return cost == std::floor(cost);
  };
  const auto& vertices = report.graph.vertices;
  return std::all_of(vertices.begin(), vertices.end(), is_whole) ? unit : own;
}

class CallgrindWriter {
 public:
  CallgrindWriter(const GraphReport& report, const Options& options)
      : report_(report),
        unit_(callgrind_unit(report, options)),
        is_unscaled_(unit_ == report.selection.type().unit),
        function_names_(callgrind_function_names(report)) {}

  std::string write() && {
    int64_t total = 0;
    for (const Vertex& vertex : report_.graph.listed()) total += cost(vertex.flat);
    out_ = "# callgrind format\nversion: 1\ncreator: profscope\n";
    const std::string censuses = census_legend(report_.selection);
    for (const std::string_view line : split(censuses, '\n')) {
      if (!line.empty()) out_ += fmt::format("desc: {}\n", line);
    }
    out_ += fmt::format("positions: instr line\nevents: {}\nsummary: {}\n", event_name(), total);
    for (size_t i = 0; i < report_.graph.listed_count; ++i) write_vertex(id_at<VertexId>(i));
    return std::move(out_);
  }

 private:
  std::string event_name() const {
    const SampleType& type = report_.selection.type();
    const std::string scale =
        is_unscaled_ && type.decimals > 0 ? fmt::format("1e-{}_", type.decimals) : "";
    return on_one_line(
        fmt::format("{}{}({}{})", report_.selection.mean ? "mean_" : "", type.type, scale, unit_),
        '_');
  }

  int64_t cost(const Weight& weight) const {
    return is_unscaled_ ? weight.value()
                        : std::llround(report_.format.convert(weight.value(), unit_));
  }

  static std::string position(const Node& node) {
    return fmt::format("{:#x} {}", node.address, std::max<int64_t>(node.line, 0));
  }

  void write_function(std::string_view object_key, std::string_view file_key,
                      std::string_view name_key, VertexId id) {
    const Node& node = report_.node(report_.graph.vertices[id]);
    out_ += fmt::format("{}={}\n{}={}\n{}={}\n", object_key, objects_(node.object), file_key,
                        files_(node.file), name_key, functions_(function_names_[id]));
  }

  void write_vertex(VertexId id) {
    const Graph& graph = report_.graph;
    const Vertex& vertex = graph.vertices[id];
    const std::string here = position(report_.node(vertex));
    out_ += '\n';
    write_function("ob", "fl", "fn", id);
    out_ += fmt::format("{} {}\n", here, cost(vertex.flat));
    for (const EdgeId edge_id : vertex.out) {
      const Edge& edge = graph.edges[edge_id];
      write_function("cob", "cfl", "cfn", edge.callee);
      // Samples count no calls, but after "calls=0" callgrind_annotate takes the callee's cost
      // for the caller's own.
      out_ +=
          fmt::format("calls=1 {}\n{} {}\n", position(report_.node(graph.vertices[edge.callee])),
                      here, cost(edge.weight));
    }
  }

  const GraphReport& report_;
  std::string unit_;
  bool is_unscaled_;
  Table<VertexId, std::string> function_names_;
  CallgrindNames objects_;
  CallgrindNames files_;
  CallgrindNames functions_;
  std::string out_;
};

}  // namespace

Result<Report> callgrind_report(const Query& query, std::string_view /*argument*/) {
  Query by_address = query;
  by_address.options.granularity = "addresses";
  TRY_ASSIGN(
      const GraphReport report,
      GraphReport::make(by_address, {.call_tree = query.options.call_tree}, {.objects = true}));
  return Report{CallgrindWriter(report, query.options).write()};
}

}  // namespace profscope
