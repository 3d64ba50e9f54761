#include "profile/query/code/line_costs.h"

#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

#include "profile/base/hash.h"
#include "profile/base/text.h"

namespace profscope {
namespace {

constexpr int64_t kListingMargin = 5;
constexpr size_t kMaxInlinedDepth = 32;

enum class ListedId : uint32_t {};

// Merges the function records that a listing shows as one.
class FunctionsInFiles {
 public:
  FunctionsInFiles(const Selection& selection, const Options& options,
                   const FunctionVersions& versions)
      : selection_(selection), inlines_(!options.noinlines) {
    const Profile& profile = selection.profile;
    Table<StringId, StringId> shown_files(profile.strings.size(), kNone<StringId>);
    HashIndex<ListedId> index;
    index.reserve(profile.functions.size());
    for (const FunctionId record : profile.functions.ids()) {
      Function function = profile.functions[record];
      if (const FunctionVersions::Record* version = versions.find(record))
        function.file = version->file;
      StringId& file = shown_files[function.file];
      if (file == kNone<StringId>) {
        const std::string trimmed = trim_source_path(profile.text(function.file), options);
        file = files_.intern(trimmed.empty() ? trimmed : clean_path(trimmed));
      }
      listed_.add(index.find_or_add(
          hash_fields(function.name, file),
          [&](ListedId id) { return rows_[id].name == function.name && rows_[id].file == file; },
          [&] {
            return rows_.add({function.name, file, function.file});
          }));
    }
  }

  IdRange<ListedId> ids() const { return rows_.ids(); }
  size_t size() const { return rows_.size(); }
  ListedId of(const Line& line) const { return listed_[line.function]; }
  FunctionInFile describe(ListedId id) const {
    const Profile& profile = selection_.profile;
    return {profile.text(rows_[id].name), std::string(files_[rows_[id].file]),
            profile.text(rows_[id].written_file)};
  }
  bool has_name(ListedId id) const { return rows_[id].name != StringId::kEmpty; }
  auto order(ListedId id) const {
    return std::pair(selection_.profile.text(rows_[id].name), files_[rows_[id].file]);
  }

  // The lines that count, innermost first.
  std::span<const Line> lines_at(LocationId id) const {
    if (selection_.node_table->frames[id].empty()) return {};
    const std::span<const Line> lines = selection_.profile.lines_of(id);
    return inlines_ || lines.empty() ? lines : lines.last(1);
  }

  // Whether the choice leaves in that line of lines_at(id).
  bool counts(const FunctionChoice& choice, LocationId id, size_t index) const {
    return choice.nodes == nullptr ||
           (*choice.nodes)[selection_.node_table->frames[id][index].node()] != 0;
  }

 private:
  struct Row {
    StringId name;
    StringId file;  // in files_
    StringId written_file;
  };

  const Selection& selection_;
  bool inlines_;
  StringTable files_;
  Table<ListedId, Row> rows_;
  Table<FunctionId, ListedId> listed_;
};

// The chosen functions that have samples, the hottest first.
Result<std::vector<ListedId>> rank_functions(const Selection& selection, const Query& query,
                                             const FunctionsInFiles& functions,
                                             const FunctionChoice& choice) {
  const bool by_flat = !choice.accepts && choice.nodes == nullptr;
  Table<ListedId, uint8_t> is_accepted(functions.size());
  for (const ListedId id : functions.ids()) {
    is_accepted[id] =
        functions.has_name(id) && (!choice.accepts || choice.accepts(functions.describe(id)));
  }
  ChargeTable table;
  std::vector<ListedId> ranked;
  Table<ListedId, CounterId> counters(functions.size(), kNone<CounterId>);
  for (const LocationId location : selection.profile.locations.ids()) {
    const std::span<const Line> lines = functions.lines_at(location);
    for (size_t index = 0; index < lines.size() && (index == 0 || !by_flat); ++index) {
      const ListedId id = functions.of(lines[index]);
      if (is_accepted[id] == 0 || !functions.counts(choice, location, index)) continue;
      if (counters[id] == kNone<CounterId>) {
        counters[id] = table.add_counter();
        ranked.push_back(id);
      }
      table.charges.items.push_back({counters[id], index == 0});
    }
    table.charges.close_row();
  }
  TRY_ASSIGN(const auto costs, add_up_costs(selection, table, query.environment,
                                            by_flat ? Reach::kInnermost : Reach::kWholeStack));
  std::erase_if(ranked, [&](ListedId id) { return costs[counters[id]].is_zero(); });
  const auto shown = static_cast<ptrdiff_t>(std::min(ranked.size(), choice.limit));
  std::partial_sort(
      ranked.begin(), ranked.begin() + shown, ranked.end(), [&](ListedId a, ListedId b) {
        const Cost& left = costs[counters[a]];
        const Cost& right = costs[counters[b]];
        return left.is_hotter_than(right) ||
               (!right.is_hotter_than(left) && functions.order(a) < functions.order(b));
      });
  return ranked;
}

// A tree of counters: functions, under each its lines, and under those the lines inlined there.
// A location may be on different lines for the two sides, so a line has a counter for each.
class LineCounters {
 public:
  LineCounters(const Selection& selection, const FunctionsInFiles& functions,
               std::span<const ListedId> chosen, const FunctionChoice& choice,
               NodeTotal Cost::*baseline)
      : profile_(selection.profile),
        functions_(functions),
        baseline_(baseline),
        roots_(functions.size(), kNone<CounterId>) {
    for (const ListedId id : chosen) {
      roots_[id] = table_.add_counter();
      results_.add({.function = functions.describe(id)});
    }
    for (const LocationId location : profile_.locations.ids()) {
      const std::span<const Line> lines = functions_.lines_at(location);
      for (size_t index = 0; index < lines.size(); ++index) {
        if (roots_[functions_.of(lines[index])] == kNone<CounterId>) continue;
        if (functions_.counts(choice, location, index))
          frames_.push_back({location, lines.first(index + 1)});
      }
    }
  }

  // The records of the chosen functions, and of those inlined into them.
  std::vector<FunctionId> records() const {
    std::vector<FunctionId> found;
    for (const ListedFrame& frame : frames_) {
      for (const Line& line : frame.lines) found.push_back(line.function);
    }
    return found;
  }

  const ChargeTable& make_table(LineAlignment& alignment) {
    auto frame = frames_.begin();
    for (const LocationId location : profile_.locations.ids()) {
      for (; frame != frames_.end() && frame->location == location; ++frame) {
        const CounterId root = roots_[functions_.of(frame->lines.back())];
        describe(results_[root], *frame, alignment);
        table_.charges.items.push_back({root, frame->lines.size() == 1});
        const FunctionVersions::Record* version =
            alignment.versions().find(frame->lines.back().function);
        for (const Side side : kSides) {
          const bool is_sampled =
              version != nullptr ? version->is_sampled[side] : side == Side::kAfter;
          if (is_sampled) charge_lines(root, frame->lines, side, alignment);
        }
      }
      table_.charges.close_row();
    }
    return table_;
  }

  std::vector<FunctionCosts> collect(const Table<CounterId, Cost>& costs) {
    std::vector<FunctionCosts> collected;
    for (const CounterId root : results_.ids()) {
      FunctionCosts& result = results_[root];
      result.cost = costs[root];
      for_each_child(root, costs, [&](const Key& key, const Child& child, const Cost& cost) {
        (key.is_baseline ? result.shown_of_baseline : result.shown)
            .add_sampled(key.line, child.start_line);
        if (!key.is_baseline) result.start_line = child.start_line;
        result.lines.push_back({key.line, cost, {}, key.is_baseline});
        collect_inlined(child.counters.after, 1, costs, result.lines.back().inlined);
      });
      collected.push_back(std::move(result));
    }
    return collected;
  }

 private:
  // A chosen function's line in a location, after the lines that were inlined there.
  struct ListedFrame {
    LocationId location;
    std::span<const Line> lines;
  };
  struct Key {
    CounterId parent;
    bool is_baseline;
    ListedId function;
    int64_t line;
    bool operator<(const Key& other) const {
      return std::tie(parent, is_baseline, function, line) <
             std::tie(other.parent, other.is_baseline, other.function, other.line);
    }
  };
  struct Child {
    BySide<CounterId> counters;  // by the side of the recording
    int64_t start_line = 0;
  };

  static void describe(FunctionCosts& result, const ListedFrame& frame, LineAlignment& alignment) {
    const FunctionId record = frame.lines.back().function;
    const Placement& placement = alignment.placement(record);
    result.locations.push_back(frame.location);
    result.is_edited = result.is_edited || alignment.is_edited(record);
    if (placement.mismatch.size() > result.mismatch.size()) result.mismatch = placement.mismatch;
    result.alignment = std::max(result.alignment, placement.alignment);
  }

  void charge_lines(CounterId parent, std::span<const Line> lines, Side side,
                    const LineAlignment& alignment) {
    for (size_t depth = 0; depth < std::min(lines.size(), kMaxInlinedDepth + 1); ++depth) {
      const Line& line = lines[lines.size() - 1 - depth];
      const Child& child = child_of(
          parent, line, side == Side::kBefore ? alignment.placement(line.function) : Placement());
      table_.charges.items.push_back({child.counters[side], depth + 1 == lines.size()});
      parent = child.counters.after;
    }
  }

  const Child& child_of(CounterId parent, const Line& line, const Placement& placement) {
    const std::optional<int64_t> place = placement.place(line.line);
    const int64_t start = profile_.functions[line.function].start_line;
    const auto [entry, is_new] =
        children_.try_emplace({parent, !place, functions_.of(line), place.value_or(line.line)});
    if (is_new) {
      entry->second = {{table_.add_counter(), table_.add_counter()},
                       place ? placement.place(start).value_or(0) : start};
    }
    return entry->second;
  }

  template <class Visit>
  void for_each_child(CounterId parent, const Table<CounterId, Cost>& costs, Visit visit) const {
    for (auto at = children_.lower_bound({parent, false, ListedId{0}, 0});
         at != children_.end() && at->first.parent == parent; ++at) {
      Cost cost = costs[at->second.counters.after];
      if (baseline_ != nullptr) cost.*baseline_ = costs[at->second.counters.before].*baseline_;
      if (!cost.is_zero()) visit(at->first, at->second, cost);
    }
  }

  // It recurses no deeper than kMaxInlinedDepth.
  void collect_inlined(CounterId parent, int depth, const Table<CounterId, Cost>& costs,
                       std::vector<InlinedCost>& out) const {
    for_each_child(parent, costs, [&](const Key& key, const Child& child, const Cost& cost) {
      out.push_back({functions_.describe(key.function), key.line, depth, cost, key.is_baseline});
      collect_inlined(child.counters.after, depth + 1, costs, out);
    });
  }

  const Profile& profile_;
  const FunctionsInFiles& functions_;
  NodeTotal Cost::*baseline_;  // null unless two recordings are compared
  Table<ListedId, CounterId> roots_;
  Table<CounterId, FunctionCosts> results_;  // the roots are the first counters
  std::vector<ListedFrame> frames_;          // by location
  std::map<Key, Child> children_;
  ChargeTable table_;
};

}  // namespace

NodeTotal Cost::*baseline_part(const Query& query) {
  if (!query.profile.is_comparison()) return nullptr;
  return query.options.swap ? &Cost::after : &Cost::before;
}

void ShownLines::add_sampled(int64_t line, int64_t function_start_line) {
  if (line <= 0) return;
  const int64_t start = function_start_line > 0 ? function_start_line : line - kListingMargin;
  Range& range = by_start_line_[function_start_line];
  range.first = std::min(range.first, std::clamp<int64_t>(start, 1, line));
  range.last = std::max(range.last, line + std::min(kListingMargin, INT64_MAX - line));
}

std::vector<ShownLines::Range> ShownLines::ranges() const {
  std::map<int64_t, int64_t> last_by_first;
  for (const auto& [start, range] : by_start_line_) {
    last_by_first[range.first] = std::max(last_by_first[range.first], range.last);
  }
  std::vector<Range> merged;
  for (const auto& [first, last] : last_by_first) {
    if (merged.empty() || first > merged.back().last) merged.push_back({first, last});
    merged.back().last = std::max(merged.back().last, last);
  }
  return merged;
}

Result<FunctionChoice> functions_matching(const Query& query, std::string_view expression) {
  TRY_ASSIGN(const std::shared_ptr<const Pattern> pattern, query.environment.compile(expression));
  return FunctionChoice{
      [pattern](const FunctionInFile& function) { return pattern->matches(function.name); }};
}

Result<LineCosts> line_costs(const Selection& selection, const Query& query,
                             const FunctionChoice& choice) {
  TRY_ASSIGN(LineAlignment alignment, LineAlignment::of(query));
  const FunctionsInFiles functions(selection, query.options, alignment.versions());
  TRY_ASSIGN(const std::vector<ListedId> ranked,
             rank_functions(selection, query, functions, choice));
  LineCounters counters(selection, functions,
                        {ranked.data(), std::min(ranked.size(), choice.limit)}, choice,
                        baseline_part(query));
  TRY(alignment.align(query, counters.records()));
  TRY_ASSIGN(const auto costs,
             add_up_costs(selection, counters.make_table(alignment), query.environment));
  LineCosts result{counters.collect(costs), ranked.size()};
  if (query.options.compare_runs.empty()) return result;
  for (FunctionCosts& function : result.functions) {
    function.mismatch =
        "ranges of a history are not aligned, so after an edit costs may be on the wrong lines; "
        "give the older runs as -diff_base";
  }
  return result;
}

}  // namespace profscope
