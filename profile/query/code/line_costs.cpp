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
  FunctionsInFiles(const Selection& selection, const Options& options)
      : selection_(selection), inlines_(!options.noinlines) {
    const Profile& profile = selection.profile;
    Table<StringId, StringId> shown_files(profile.strings.size(), kNone<StringId>);
    HashIndex<ListedId> index;
    index.reserve(profile.functions.size());
    for (const Function& function : profile.functions) {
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
  ChargeTable table;
  std::vector<ListedId> ranked;
  Table<ListedId, CounterId> counters(functions.size(), kNone<CounterId>);
  for (const ListedId id : functions.ids()) {
    if (!functions.has_name(id) || (choice.accepts && !choice.accepts(functions.describe(id)))) {
      continue;
    }
    counters[id] = table.add_counter();
    ranked.push_back(id);
  }
  for (const LocationId location : selection.profile.locations.ids()) {
    const std::span<const Line> lines = functions.lines_at(location);
    for (const Line& line : choice.accepts || lines.empty() ? lines : lines.first(1)) {
      const CounterId counter = counters[functions.of(line)];
      if (counter != kNone<CounterId>) table.charges.items.push_back({counter, &line == &lines[0]});
    }
    table.charges.close_row();
  }
  TRY_ASSIGN(const auto costs,
             add_up_costs(selection, table, query.environment,
                          choice.accepts ? Reach::kWholeStack : Reach::kInnermost));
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
class LineCounters {
 public:
  LineCounters(const Selection& selection, const FunctionsInFiles& functions,
               std::span<const ListedId> chosen)
      : profile_(selection.profile),
        functions_(functions),
        roots_(functions.size(), kNone<CounterId>) {
    for (const ListedId id : chosen) {
      roots_[id] = table_.add_counter();
      results_.add({.function = functions.describe(id)});
    }
    for (const LocationId location : profile_.locations.ids()) add_location(location);
  }

  const ChargeTable& table() const { return table_; }

  std::vector<FunctionCosts> collect(const Table<CounterId, Cost>& costs) {
    std::vector<FunctionCosts> collected;
    for (const CounterId root : results_.ids()) {
      FunctionCosts& result = results_[root];
      result.cost = costs[root];
      for_each_child(root, costs, [&](const Key& key, const Child& child) {
        result.shown.add_sampled(key.line, child.start_line);
        result.start_line = child.start_line;
        result.lines.push_back({key.line, costs[child.counter], {}});
        collect_inlined(child.counter, 1, costs, result.lines.back().inlined);
      });
      collected.push_back(std::move(result));
    }
    return collected;
  }

 private:
  struct Key {
    CounterId parent;
    ListedId function;
    int64_t line;
    bool operator<(const Key& other) const {
      return std::tie(parent, function, line) < std::tie(other.parent, other.function, other.line);
    }
  };
  struct Child {
    CounterId counter;
    int64_t start_line;
  };

  void add_location(LocationId location) {
    const std::span<const Line> lines = functions_.lines_at(location);
    for (size_t outer = 0; outer < lines.size(); ++outer) {
      CounterId counter = roots_[functions_.of(lines[outer])];
      if (counter == kNone<CounterId>) continue;
      results_[counter].locations.push_back(location);
      table_.charges.items.push_back({counter, outer == 0});
      for (size_t depth = 0; depth <= std::min(outer, kMaxInlinedDepth); ++depth) {
        counter = child_of(counter, lines[outer - depth]);
        table_.charges.items.push_back({counter, depth == outer});
      }
    }
    table_.charges.close_row();
  }

  CounterId child_of(CounterId parent, const Line& line) {
    const auto [entry, is_new] =
        children_.try_emplace({parent, functions_.of(line), std::max<int64_t>(line.line, 0)});
    if (is_new)
      entry->second = {table_.add_counter(), profile_.functions[line.function].start_line};
    return entry->second.counter;
  }

  template <class Visit>
  void for_each_child(CounterId parent, const Table<CounterId, Cost>& costs, Visit visit) const {
    for (auto at = children_.lower_bound({parent, ListedId{0}, 0});
         at != children_.end() && at->first.parent == parent; ++at) {
      if (!costs[at->second.counter].is_zero()) visit(at->first, at->second);
    }
  }

  // It recurses no deeper than kMaxInlinedDepth.
  void collect_inlined(CounterId parent, int depth, const Table<CounterId, Cost>& costs,
                       std::vector<InlinedCost>& out) const {
    for_each_child(parent, costs, [&](const Key& key, const Child& child) {
      out.push_back({functions_.describe(key.function), key.line, depth, costs[child.counter]});
      collect_inlined(child.counter, depth + 1, costs, out);
    });
  }

  const Profile& profile_;
  const FunctionsInFiles& functions_;
  Table<ListedId, CounterId> roots_;
  Table<CounterId, FunctionCosts> results_;  // the roots are the first counters
  std::map<Key, Child> children_;
  ChargeTable table_;
};

}  // namespace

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
  const FunctionsInFiles functions(selection, query.options);
  TRY_ASSIGN(const std::vector<ListedId> ranked,
             rank_functions(selection, query, functions, choice));
  LineCounters counters(selection, functions,
                        {ranked.data(), std::min(ranked.size(), choice.limit)});
  TRY_ASSIGN(const auto costs, add_up_costs(selection, counters.table(), query.environment));
  return LineCosts{counters.collect(costs), ranked.size()};
}

}  // namespace profscope
