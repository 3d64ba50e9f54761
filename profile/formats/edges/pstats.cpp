// What Python's cProfile writes: a marshalled dict,
//   {(file, line, name): (outermost calls, calls, own time, time with callees, callers)}
// in which `callers` has the same keys and the same four numbers, but the two counts swapped.
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/edges/call_graph.h"
#include "profile/formats/edges/marshal.h"
#include "profile/formats/readers.h"

namespace profscope {
namespace {

// "json/__init__.py" says more than "__init__.py".
std::string_view python_module_file(std::string_view path) {
  size_t slash = path.find_last_of("/\\");
  if (slash != std::string_view::npos && slash > 0 && path.substr(slash + 1) == "__init__.py") {
    slash = path.find_last_of("/\\", slash - 1);
  }
  return path.substr(slash + 1);
}

class PstatsReader {
 public:
  explicit PstatsReader(const ReadOptions& options) : limits_(options.limits) {
    builder_.add_sample_type({"time", "nanoseconds"});
    builder_.add_sample_type({"calls", "count"});
    builder_.profile().default_sample_type = "time";
    graph_.costs.resize(2);
  }

  Result<Profile> read(std::string_view bytes) && {
    TRY_ASSIGN(values_, parse_marshal(bytes, builder_.profile().strings));
    const std::vector<MarshalId>& items = values_[MarshalId{0}].items;
    for (size_t at = 0; at < items.size(); at += 2) TRY(add_function(items[at], items[at + 1]));
    tell_namesakes_apart();
    graph_.node_count = 2 * functions_.size();
    share_costs_by_count(graph_, kCalls);
    TRY(add_estimated_stacks(graph_, limits_, builder_));
    return std::move(builder_).finish();
  }

 private:
  using Kind = MarshalValue::Kind;
  static constexpr size_t kTime = 0;
  static constexpr size_t kCalls = 1;

  // The file says how much of each call is the callee's own time. To keep that exact, a function
  // is two nodes: one for its own code, and one for the calls that it makes.
  struct PythonFunction {
    CallNode own;
    CallNode calling;
    LocationId place;
  };
  struct Costs {
    int64_t calls = 0;
    int64_t own_time = 0;
    int64_t time = 0;
  };

  Error unexpected(MarshalId id, std::string_view expected) const {
    return fail("byte {}: expected {}", values_[id].offset, expected);
  }

  Result<int64_t> number(MarshalId id, double scale = 1) const {
    const double scaled = values_[id].number * scale;
    if (values_[id].kind == Kind::kNumber && std::abs(scaled) < 0x1p62) return std::llround(scaled);
    return unexpected(id, "a count or a time that fits in 64 bits");
  }

  bool is_tuple(MarshalId id, size_t size) const {
    return values_[id].kind == Kind::kTuple && values_[id].items.size() == size;
  }

  Result<PythonFunction> function(MarshalId key) {
    const std::vector<MarshalId>& items = values_[key].items;
    if (!is_tuple(key, 3) || values_[items[0]].kind != Kind::kText ||
        values_[items[2]].kind != Kind::kText) {
      return unexpected(key, "a function's file, line and name");
    }
    StringId file = values_[items[0]].text;
    if (builder_.profile().text(file) == "~") file = StringId::kEmpty;  // it is built in
    const StringId name = values_[items[2]].text;
    TRY_ASSIGN(const int64_t line, number(items[1]));
    const Line only{builder_.function({.name = name, .file = file, .start_line = line}), line};
    const size_t node = 2 * functions_.size();
    const PythonFunction added{id_at<CallNode>(node), id_at<CallNode>(node + 1),
                               builder_.location(kNone<MappingId>, 0, {&only, 1})};
    return functions_.try_emplace(only.function, added).first->second;
  }

  Result<Costs> costs_in(MarshalId tuple, size_t calls_index) const {
    const std::vector<MarshalId>& items = values_[tuple].items;
    Costs costs;
    TRY_ASSIGN(costs.calls, number(items[calls_index]));
    TRY_ASSIGN(costs.own_time, number(items[2], 1e9));
    TRY_ASSIGN(costs.time, number(items[3], 1e9));
    if (costs.calls < 0) return unexpected(items[calls_index], "a count that is not negative");
    return costs;
  }

  Status add_function(MarshalId key, MarshalId row) {
    TRY_ASSIGN(const PythonFunction callee, function(key));
    if (!is_tuple(row, 5) || values_[values_[row].items[4]].kind != Kind::kDict) {
      return unexpected(row, "two counts, two times and the callers");
    }
    // By references to one dict, a small file could stand for a huge one.
    if (!dicts_of_callers_.insert(values_[row].items[4]).second) {
      return unexpected(key, "a function that does not share its dict of callers");
    }
    TRY_ASSIGN(const Costs costs, costs_in(row, 1));
    add_edge({callee.own, kNone<CallNode>, callee.place}, costs.own_time, costs.calls);
    const std::vector<MarshalId>& callers = values_[values_[row].items[4]].items;
    for (size_t at = 0; at < callers.size(); at += 2) {
      TRY_ASSIGN(const PythonFunction caller, function(callers[at]));
      if (!is_tuple(callers[at + 1], 4)) {
        return unexpected(callers[at + 1], "the times of a call, which only cProfile records");
      }
      TRY_ASSIGN(const Costs call, costs_in(callers[at + 1], 0));
      add_edge({caller.calling, callee.own, caller.place}, call.own_time, call.calls);
      add_edge({caller.calling, callee.calling, caller.place}, call.time - call.own_time,
               call.calls);
    }
    return {};
  }

  void add_edge(const CallGraph::Edge& edge, int64_t time, int64_t calls) {
    graph_.edges.push_back(edge);
    graph_.costs[kTime].push_back(time);
    graph_.costs[kCalls].push_back(calls);
  }

  // The file names no classes, and reports add up the functions of one name. So each `__init__`
  // gets its file, and if that is not enough, its line.
  void tell_namesakes_apart() {
    Profile& profile = builder_.profile();
    std::map<StringId, int> by_name;
    std::map<std::pair<StringId, std::string_view>, int> by_file;
    const auto file_of = [&](const Function& row) {
      return python_module_file(profile.text(row.file));
    };
    for (const Function& row : profile.functions) {
      ++by_name[row.name];
      ++by_file[{row.name, file_of(row)}];
    }
    for (Function& row : profile.functions) {
      if (by_name[row.name] == 1) continue;
      const bool needs_line = by_file[{row.name, file_of(row)}] > 1;
      row.name = builder_.string(fmt::format("{} ({}{})", profile.text(row.name), file_of(row),
                                             needs_line ? fmt::format(":{}", row.start_line) : ""));
    }
  }

  const Limits& limits_;
  ProfileBuilder builder_;
  MarshalValues values_;
  std::map<FunctionId, PythonFunction> functions_;
  std::set<MarshalId> dicts_of_callers_;
  CallGraph graph_;
};

}  // namespace

// A dict whose first key is a tuple of three. The top bit of a type code is a flag.
bool is_pstats(std::string_view head) {
  return head.size() > 2 && (head[0] & 0x7F) == '{' &&
         ((head[1] & 0x7F) == '(' || (head[1] & 0x7F) == ')') && head[2] == 3;
}

Result<Profile> read_pstats(Input& input, const ReadOptions& options) {
  return PstatsReader(options).read(input.peek_all());
}

}  // namespace profscope
