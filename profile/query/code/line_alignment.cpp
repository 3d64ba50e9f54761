#include "profile/query/code/line_alignment.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>
#include <tuple>
#include <utility>

#include "profile/base/text.h"
#include "profile/query/names/name_parts.h"
#include "profile/query/names/names.h"
#include "profile/query/select/selection.h"
#include "profile/query/totals/comparison.h"

namespace profscope {
namespace {

// A site is missing from one side if chance alone would do that less often than this.
constexpr double kLeastChance = 0.001;
// What a side is taken to have where the number of samples is unknown, as for memory.
constexpr double kAssumedSamples = 1000;

// A line, and the name of the function that it calls: empty for the line's own work.
using CallSite = std::pair<int64_t, StringId>;
using SiteSamples = std::map<CallSite, double>;

double sample_sum(const SiteSamples& sites) {
  double sum = 0;
  for (const auto& [site, samples] : sites) sum += samples;
  return sum;
}

// The callees of the sites that have too many samples for `other` to have none.
std::set<StringId> stray_callees(const SiteSamples& sites, const SiteSamples& other) {
  const double share = sample_sum(sites) / (sample_sum(sites) + sample_sum(other));
  std::set<StringId> callees;
  for (const auto& [site, samples] : sites) {
    if (!other.contains(site) && std::pow(share, samples) < kLeastChance)
      callees.insert(site.second);
  }
  return callees;
}

// A function's sites on both sides, in the current text's numbers, less the edited lines.
struct MatchedSites : BySide<SiteSamples> {
  bool has_strays() const {
    return !stray_callees(before, after).empty() || !stray_callees(after, before).empty();
  }

  // Whether some work left one line and appeared on another.
  bool has_moved() const {
    const std::set<StringId> left = stray_callees(before, after);
    const std::set<StringId> came = stray_callees(after, before);
    return std::any_of(left.begin(), left.end(), [&](StringId id) { return came.contains(id); });
  }

  // Whether both sides have each of the baseline's sites below the last call that they share.
  bool agrees_to_the_end() const {
    for (auto site = before.rbegin(); site != before.rend(); ++site) {
      const auto same_line = after.lower_bound({site->first.first, StringId::kEmpty});
      if (site->first.second != StringId::kEmpty && after.contains(site->first)) break;
      if (same_line == after.end() || same_line->first.first != site->first.first) return false;
    }
    return true;
  }

  bool has_cost_without_code(const SourceText& source) const {
    return std::any_of(before.begin(), before.end(), [&](const auto& site) {
      const std::string* text = text_of_line(source.lines, site.first.first);
      return text != nullptr && holds_no_code(*text) && !after.contains(site.first);
    });
  }
};

// "run" of "jobs.(*Queue).run".
std::string last_word_of(std::string_view function) {
  const std::string name = short_name(function);
  return {std::find_if_not(name.rbegin(), name.rend(), is_word_character).base(), name.end()};
}

bool has_code(std::span<const SourceLine> lines, const SourceDiff* only_added = nullptr) {
  return std::any_of(lines.begin(), lines.end(), [&](const SourceLine& line) {
    return (only_added == nullptr || was_added(*only_added, line.number)) &&
           !holds_no_code(line.text);
  });
}

}  // namespace

// The samples at each site of some functions, before any filter.
class LineAlignment::Evidence {
 public:
  static Result<Evidence> gather(const Query& asked, const Table<FunctionId, uint8_t>& wanted) {
    Query query{asked.profile, {}, asked.environment};
    query.options.sample_index = "0";  // a count, in most formats
    query.environment.warn = [](const std::string&) {};
    TRY_ASSIGN(const Selection selection,
               select_samples(query, {.nodes = false, .run_means = false}));
    TRY_ASSIGN(const BySide<double> counts, count_samples(query));
    const auto add = [&](Tallies& tallies, StackId stack) {
      tally_stack(selection, stack, wanted, tallies);
    };
    Evidence evidence;
    for (const Tallies& tallies : selection.for_each_stack(
             query.environment, [] { return Tallies(); }, add)) {
      for (const auto& [key, tally] : tallies) {
        for (const Side side : kSides) {
          if (tally.value[side] == 0) continue;
          evidence.sites_[key.first][side][key.second] +=
              (counts[side] > 0 ? counts[side] : kAssumedSamples) * tally.value[side] /
              static_cast<double>(selection.totals.magnitudes[side]);
        }
      }
    }
    if (query.environment.cancelled()) return cancelled_error();
    return evidence;
  }

  MatchedSites match(FunctionId before, FunctionId after, const Placement& placement) const {
    MatchedSites matched;
    for (const auto& [site, samples] : of(before).before) {
      const std::optional<int64_t> line = placement.guess(site.first);
      if (line) matched.before[{*line, site.second}] = samples;
    }
    for (const auto& [site, samples] : of(after).after) {
      if (placement.diff == nullptr || !was_added(*placement.diff, site.first)) {
        matched.after[site] = samples;
      }
    }
    return matched;
  }

 private:
  struct Tally {
    BySide<double> value;
    StackId last_stack = kNone<StackId>;
  };
  using Tallies = std::map<std::pair<FunctionId, CallSite>, Tally>;

  static void tally_stack(const Selection& selection, StackId stack,
                          const Table<FunctionId, uint8_t>& wanted, Tallies& tallies) {
    const Profile& profile = selection.profile;
    FunctionId callee = kNone<FunctionId>;
    for (const LocationId location : profile.stacks[stack]) {
      for (const Line& line : profile.lines_of(location)) {
        const FunctionId called = std::exchange(callee, line.function);
        if (wanted[line.function] == 0 || line.line <= 0) continue;
        const StringId name =
            called == kNone<FunctionId> ? StringId::kEmpty : profile.functions[called].name;
        Tally& tally = tallies[{line.function, {line.line, name}}];
        if (std::exchange(tally.last_stack, stack) == stack) continue;
        for (const Side side : kSides) {
          tally.value[side] += static_cast<double>(selection.sums->at(stack, side).magnitude);
        }
      }
    }
  }

  const BySide<SiteSamples>& of(FunctionId id) const {
    static const BySide<SiteSamples> kNoSites;
    const auto found = sites_.find(id);
    return found == sites_.end() ? kNoSites : found->second;
  }

  std::map<FunctionId, BySide<SiteSamples>> sites_;
};

std::optional<int64_t> Placement::place(int64_t base_line) const {
  if (alignment == Alignment::kApart && base_line > 0) return std::nullopt;
  return guess(base_line);
}

std::optional<int64_t> Placement::guess(int64_t base_line) const {
  if (base_line <= 0) return 0;
  if (diff != nullptr) return current_line(*diff, base_line);
  int64_t line = 0;
  if (__builtin_add_overflow(base_line, shift, &line) || line <= 0) return std::nullopt;
  return line;
}

LineAlignment::LineAlignment(const Query& query, Shared<FunctionVersions> versions)
    : profile_(query.profile),
      has_base_revision_(query.profile.is_comparison() && query.environment.code != nullptr &&
                         query.environment.code->has_base_revision()),
      versions_(std::move(versions)),
      files_(query.profile, query.environment.code) {}

Result<LineAlignment> LineAlignment::of(const Query& query) {
  TRY_ASSIGN(Shared<FunctionVersions> versions, function_versions(query));
  return LineAlignment(query, std::move(versions));
}

Result<LineAlignment> LineAlignment::of_edits(const Query& query) {
  LineAlignment idle(query, std::make_shared<const FunctionVersions>());
  return idle.has_base_revision_ ? of(query) : std::move(idle);
}

Status LineAlignment::align(const Query& query, std::span<const FunctionId> functions) {
  Table<FunctionId, uint8_t> wanted(versions_->records.size());
  std::set<FunctionId> rebuilt;
  for (const FunctionId id : functions) {
    const FunctionVersions::Record* record = versions_->find(id);
    if (record == nullptr || !record->is_rebuilt) continue;
    rebuilt.insert(id);
    wanted[id] = 1;
    if (record->successor != kNone<FunctionId>) wanted[record->successor] = 1;
  }
  if (rebuilt.empty()) return {};
  TRY_ASSIGN(const Evidence evidence, Evidence::gather(query, wanted));
  for (const FunctionId id : rebuilt) placements_[id] = decide(id, evidence);
  return {};
}

const Placement& LineAlignment::placement(FunctionId id) const {
  static const Placement kUnmoved;
  const auto found = placements_.find(id);
  return found == placements_.end() ? kUnmoved : found->second;
}

const SourceText& LineAlignment::source_of(FunctionId id) {
  const FunctionVersions::Record& record = versions_->records[id];
  return files_.load(profile_.text(record.file), record.location);
}

std::optional<int64_t> LineAlignment::shift_of(FunctionId id) const {
  const FunctionVersions::Record& record = versions_->records[id];
  if (!record.is_sampled.before || record.successor == kNone<FunctionId>) return std::nullopt;
  const int64_t from = profile_.functions[id].start_line;
  const int64_t to = profile_.functions[record.successor].start_line;
  return from > 0 && to > 0 ? std::optional(to - from) : std::nullopt;
}

const std::map<int64_t, int64_t>& LineAlignment::shifts_in(StringId file) {
  const auto [entry, is_new] = shifts_.try_emplace(file);
  if (!is_new) return entry->second;
  for (const FunctionId id : versions_->by_file.at(file)) {
    if (const auto shift = shift_of(id)) entry->second[profile_.functions[id].start_line] = *shift;
  }
  return entry->second;
}

bool LineAlignment::has_fitting_diff(FunctionId id) {
  const StringId file = versions_->records[id].file;
  const auto [entry, is_new] = diff_fits_.try_emplace(file);
  if (!is_new) return entry->second;
  const SourceDiff& diff = source_of(id).diff;
  // A closure's name may pass to another closure, so only a named function counts.
  const auto fits = [&](FunctionId other) {
    const Function& function = profile_.functions[other];
    const std::optional<int64_t> shift = shift_of(other);
    const std::string word = last_word_of(profile_.text(function.name));
    if (!shift || word.empty() || is_digit(word.back())) return true;
    const int64_t start = function.start_line + *shift;
    return current_line(diff, function.start_line).value_or(start) == start;
  };
  const std::vector<FunctionId>& functions = versions_->by_file.at(file);
  return entry->second =
             !diff.revision.empty() && std::all_of(functions.begin(), functions.end(), fits);
}

Placement LineAlignment::decide(FunctionId id, const Evidence& evidence) {
  const SourceText& source = source_of(id);
  if (has_fitting_diff(id)) {
    Placement by_diff{.alignment = Alignment::kDiff, .diff = &source.diff};
    const MatchedSites sites = evidence.match(id, versions_->records[id].successor, by_diff);
    if (!sites.has_moved() && !sites.has_cost_without_code(source)) return by_diff;
  }
  Placement placement = by_first_line(id, evidence);
  std::vector<std::string> remarks;
  if (!source.diff.revision.empty()) {
    remarks.push_back(
        fmt::format("the diff against {} does not fit the profiles: the baseline may "
                    "be of another revision",
                    source.diff.revision));
  }
  if (placement.alignment == Alignment::kApart) {
    remarks.emplace_back("the function may have been edited, so the sides are shown apart");
    if (!has_base_revision_) remarks.emplace_back("-base_revision=REV aligns them by git's diff");
  }
  placement.mismatch = join(remarks, "; ");
  return placement;
}

Placement LineAlignment::by_first_line(FunctionId id, const Evidence& evidence) {
  const FunctionVersions::Record& record = versions_->records[id];
  const FunctionVersions::Extent& extent = record.extent.before;
  if (extent.last == 0) return {};

  // The nearest functions above and below show whether lines were added in between.
  const std::map<int64_t, int64_t>& shifts = shifts_in(record.file);
  const auto inside = shifts.upper_bound(extent.first);
  const auto below = shifts.upper_bound(extent.last);
  const int64_t above = inside == shifts.begin() ? 0 : std::prev(inside)->second;
  Placement placement{.alignment = Alignment::kFirstLine, .shift = shift_of(id).value_or(above)};
  const bool has_other_length =
      std::any_of(inside, below == shifts.end() ? below : std::next(below),
                  [&](const auto& other) { return other.second != placement.shift; });
  const bool is_held = !has_other_length && below != shifts.end();

  const SourceText& source = source_of(id);
  const MatchedSites sites = evidence.match(id, record.successor, placement);
  bool agrees = is_held ? !sites.has_moved() : !sites.has_strays();
  if (has_other_length) agrees &= sites.agrees_to_the_end();
  if (record.successor == kNone<FunctionId> && !is_held && !source.local_path.empty()) {
    // With no samples to check against, the function must be named where it should start.
    const std::string* start =
        text_of_line(source.lines, placement.guess(extent.first).value_or(0));
    const std::string word = last_word_of(profile_.text(profile_.functions[id].name));
    agrees = start != nullptr && !word.empty() && contains(*start, word);
  }
  if (!agrees || sites.has_cost_without_code(source)) placement.alignment = Alignment::kApart;
  return placement;
}

bool LineAlignment::is_edited(FunctionId id) {
  const FunctionVersions::Record* record = versions_->find(id);
  if (!has_base_revision_ || record == nullptr || !record->is_rebuilt || !has_fitting_diff(id)) {
    return false;
  }
  const SourceText& source = source_of(id);
  const auto& [after, before] = record->extent;
  return has_code(lines_between(source.diff.removed, before.first, before.last)) ||
         has_code(lines_between(source.lines, after.first, after.last), &source.diff);
}

bool LineAlignment::is_edited(std::string_view name) {
  if (!has_base_revision_ || name.empty()) return false;
  if (by_name_.empty()) {
    for (const FunctionId id : versions_->records.ids()) {
      by_name_.emplace(profile_.text(profile_.functions[id].name), id);
    }
  }
  const auto [first, end] = by_name_.equal_range(name);
  return std::any_of(first, end, [&](const auto& named) { return is_edited(named.second); });
}

}  // namespace profscope
