// The format of callgrind and cachegrind, which Xdebug, pprof and -callgrind write too. Lines such
// as "fn=main" say where the cost lines after them belong; the one after "calls=" is a call's.
#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/edges/call_graph.h"
#include "profile/formats/native_frames.h"
#include "profile/formats/readers.h"
#include "profile/formats/skipped_records.h"
#include "profile/formats/text/lines.h"
#include "profile/formats/text/scanner.h"

namespace profscope {
namespace {

// A cost line may name every event, so each costs memory for every line of source.
constexpr size_t kMostCallgrindEvents = 256;

// "Ir", or with a unit "cpu(ms)", "Memory_(bytes)" and in fixed point "samples(1e-3_count)".
SampleType callgrind_event_type(std::string_view event) {
  const size_t bracket = find_last_group(event);
  if (bracket == std::string_view::npos || bracket == 0) return {std::string(event), "count"};
  std::string_view name = event.substr(0, bracket);
  std::string_view unit = event.substr(bracket + 1, event.size() - bracket - 2);
  consume_suffix(name, "_");
  int decimals = 0;
  if (unit.size() > 5 && unit.starts_with("1e-") && is_digit(unit[3]) && unit[4] == '_') {
    decimals = unit[3] - '0';
    unit.remove_prefix(5);
  }
  return {std::string(name), std::string(unit), false, decimals};
}

// The numbers of a cost line. Nearly all of a file is these, so they are read in one pass.
class CostFields {
 public:
  explicit CostFields(std::string_view line) : at_(line.data()), end_(at_ + line.size()) {}

  bool at_end() {
    while (at_ != end_ && is_space(*at_)) ++at_;
    return at_ == end_;
  }

  // "12" or "0xc", or relative to the last: "+2", "-2" or "*".
  bool position(uint64_t& last) {
    if (at_end()) return false;
    if (take('*')) return at_field_end();
    const char sign = *at_;
    const bool is_relative = take('+') || take('-');
    uint64_t value = 0;
    if (!digits(value)) return false;
    last = !is_relative ? value : sign == '+' ? last + value : last - value;
    return true;
  }

  // Only if not at the end. Cachegrind writes "." for 0.
  bool cost(int64_t& cost) {
    const bool is_negative = take('-');
    uint64_t value = 0;
    if (!(take('.') ? at_field_end() : digits(value)) || value > INT64_MAX) return false;
    cost = is_negative ? -static_cast<int64_t>(value) : static_cast<int64_t>(value);
    return true;
  }

 private:
  bool take(char wanted) {
    const bool is_there = at_ != end_ && *at_ == wanted;
    at_ += is_there;
    return is_there;
  }
  bool at_field_end() const { return at_ == end_ || is_space(*at_); }

  bool digits(uint64_t& value) {
    const bool is_hex = end_ - at_ > 2 && at_[0] == '0' && at_[1] == 'x';
    const auto [end, error] =
        is_hex ? std::from_chars(at_ + 2, end_, value, 16) : std::from_chars(at_, end_, value);
    at_ = end;
    return error == std::errc() && at_field_end();
  }

  const char* at_;
  const char* end_;
};

class CallgrindReader {
 public:
  CallgrindReader(Input& input, const ReadOptions& options)
      : lines_(input, options.limits), limits_(options.limits), skipped_(options) {}

  Result<Profile> read() && {
    Profile& profile = builder_.profile();
    TRY(read_lines(lines_, profile, [&](std::string_view line) { return add_line(line); }));
    if (profile.sample_types.empty()) return fail("it has no \"events:\" line");
    TRY(skipped_.report(lines_.line_number(), profile));
    check_total();
    profile.default_sample_type = profile.sample_types.front().type;
    locate_edges();
    TRY(add_estimated_stacks(graph_, limits_, builder_));
    return std::move(builder_).finish();
  }

 private:
  // "(7) name" gives a name a number, and "(7)" stands for it from then on.
  using Aliases = std::unordered_map<uint64_t, StringId>;
  struct Name {
    StringId text = kNone<StringId>;
    int64_t alias = -1;
  };
  struct Routine {
    int64_t scope;  // tells functions of one name apart
    StringId name;
    StringId binary{};
  };
  // All the instructions of a source line are one edge.
  struct Site {
    CallNode from = kNone<CallNode>;
    CallNode to = kNone<CallNode>;
    StringId file{};
    uint64_t line = 0;
    bool operator==(const Site&) const = default;
  };

  Status add_line(std::string_view line) {
    while (!line.empty() && is_space(line.front())) line.remove_prefix(1);
    if (line.empty() || line.front() == '#') return {};
    const char first = line.front();
    if (is_digit(first) || first == '+' || first == '-' || first == '*') return add_costs(line);
    size_t size = 0;
    while (size < line.size() && line[size] >= 'a' && line[size] <= 'z') ++size;
    const std::string_view key = line.substr(0, size);
    std::string_view value = line.substr(size);
    if (consume_prefix(value, "=")) return set_position(key, value, line);
    if (size > 0 && consume_prefix(value, ":")) return set_header(key, trim(value));
    return skip("costs, or a line such as \"fn=main\"", line);
  }

  Status skip(std::string_view expected, std::string_view line) {
    return skipped_.add_line(lines_, unexpected_line(expected, line));
  }

  Status set_header(std::string_view key, std::string_view value) {
    if (key == "events") return set_events(value);
    if (key == "version" && value != "0" && value != "1" && !value.starts_with("0.")) {
      return fail("version {} of callgrind's format is not supported", quote(value));
    }
    if (key == "cmd") frames_.set_command(value);
    if (key == "desc" && value.starts_with("I1 cache")) is_from_valgrind_ = true;
    if (key == "positions") {
      const std::vector<std::string_view> kinds = split_fields(value);
      if (kinds.size() > position_.size()) return unexpected_line("up to three positions", value);
      position_count_ = kinds.size();
      has_lines_ = !kinds.empty() && kinds.back() == "line";
    }
    if (int64_t total = 0; (key == "totals" || key == "summary") && Scanner(value).number(total)) {
      std::optional<__int128>& stated = key == "totals" ? totals_ : summary_;
      stated = stated.value_or(0) + total;
    }
    return {};
  }

  // Each part of a file has its own events.
  Status set_events(std::string_view names) {
    columns_.clear();
    for (const std::string_view name : split_fields(names)) {
      const SampleType type = callgrind_event_type(name);
      const std::vector<SampleType>& known = builder_.profile().sample_types;
      columns_.push_back(std::ranges::find(known, type.type, &SampleType::type) - known.begin());
      if (columns_.back() < known.size()) continue;
      if (known.size() == kMostCallgrindEvents) {
        return fail("there are more than {} events", kMostCallgrindEvents);
      }
      builder_.add_sample_type(type);
      graph_.costs.emplace_back(sites_.size());
    }
    costs_.resize(columns_.size());
    return {};
  }

  Status set_position(std::string_view key, std::string_view value, std::string_view line) {
    if (key == "jump" || key == "jcnd") return {};
    if (key == "calls") {
      if (callee_name_.text == kNone<StringId>)
        return unexpected_line("\"cfn=\" before a call", line);
      here_.to = node(callee_file_ == kNone<StringId> ? here_.file : callee_file_, callee_name_);
      callee_file_ = kNone<StringId>;
      return {};
    }
    const bool is_here = !key.starts_with('c') && !key.starts_with('j');
    const std::string_view kind = key.substr(is_here ? 0 : 1);
    const bool is_file = kind == "fl" || kind == "fi" || kind == "fe";
    if (!is_file && kind != "fn" && kind != "ob") return skip("a line such as \"fn=main\"", line);
    // The costs after a damaged name would go to another function, so it is not skipped.
    Aliases& aliases = is_file ? files_ : kind == "fn" ? names_ : binaries_;
    TRY_ASSIGN(const Name name, resolve(trim(value), aliases));
    if (is_here && is_file) here_.file = name.text;
    if (key == "ob") binary_ = name.text;
    if (key == "cfl" || key == "cfi") callee_file_ = name.text;
    if (key == "cfn") callee_name_ = name;
    if (key == "fn") {
      here_.from = node(here_.file, name);
      here_.to = kNone<CallNode>;
      routines_[here_.from].binary = binary_;
    }
    return {};
  }

  Result<Name> resolve(std::string_view text, Aliases& aliases) {
    Scanner scan(text);
    int64_t number = 0;
    if (!scan.literal("(") || !scan.number(number) || !scan.literal(")")) {
      return Name{builder_.string(text)};
    }
    if (!scan.at_end()) return Name{aliases[number] = builder_.string(scan.rest()), number};
    const auto found = aliases.find(number);
    if (found == aliases.end()) return fail("no earlier line gives ({}) a name", number);
    return Name{found->second, number};
  }

  // Valgrind numbers each function, and some versions give one function different files as a caller
  // and as a callee. Other writers number only names.
  CallNode node(StringId file, Name name) {
    const int64_t scope = is_from_valgrind_ && name.alias >= 0 ? ~name.alias : index_of(file);
    const auto equals = [&](CallNode id) {
      return routines_[id].scope == scope && routines_[id].name == name.text;
    };
    return routine_index_.find_or_add(hash_fields(scope, name.text), equals, [&] {
      return routines_.add({scope, name.text});
    });
  }

  Status add_costs(std::string_view line) {
    const CallNode callee = std::exchange(here_.to, kNone<CallNode>);
    CostFields fields(line);
    bool is_valid = here_.from != kNone<CallNode> && !columns_.empty();
    for (size_t at = 0; at < position_count_; ++at) is_valid &= fields.position(position_[at]);
    size_t count = 0;
    while (is_valid && !fields.at_end()) {
      is_valid = count < costs_.size() && fields.cost(costs_[count++]);
    }
    if (!is_valid) return skip("a function's position, and a cost for each event", line);
    if (count == 0) return {};
    const uint32_t edge =
        edge_at({here_.from, callee, here_.file, has_lines_ ? position_[position_count_ - 1] : 0});
    for (size_t at = 0; at < count; ++at) {
      int64_t& sum = graph_.costs[columns_[at]][edge];
      if (__builtin_add_overflow(sum, costs_[at], &sum)) return fail("a cost overflows 64 bits");
    }
    if (callee == kNone<CallNode>) first_event_total_ += costs_.front();
    return {};
  }

  uint32_t edge_at(const Site& site) {
    if (last_edge_ < sites_.size() && sites_[last_edge_] == site) return last_edge_;
    const auto add = [&] {
      for (std::vector<int64_t>& costs : graph_.costs) costs.push_back(0);
      sites_.push_back(site);
      return static_cast<uint32_t>(sites_.size() - 1);
    };
    return last_edge_ = site_index_.find_or_add(
               hash_fields(site.from, site.to, site.file, site.line),
               [&](uint32_t edge) { return sites_[edge] == site; }, add);
  }

  // Callgrind ends with "totals:" and cachegrind with "summary:".
  void check_total() {
    Profile& profile = builder_.profile();
    const std::optional<__int128> stated = totals_ ? totals_ : summary_;
    if (stated && *stated != first_event_total_) {
      profile.notes.push_back(
          fmt::format("the costs add up to {} {}, but the file says {}{}", first_event_total_,
                      profile.sample_types.front().type, *stated,
                      is_from_valgrind_ && !totals_ ? "; it seems to be cut off" : ""));
    } else if (!stated && is_from_valgrind_) {
      profile.notes.emplace_back("the file ends without its totals, so it seems to be cut off");
    }
  }

  // Callgrind tells apart the inner calls of a recursion, "walk'2", and on request the callers,
  // "walk'main". They stay nodes of their own, which makes the stacks more exact.
  StringId without_context(StringId id) {
    const std::string_view name = builder_.profile().text(id);
    for (size_t at = 0; (at = name.find('\'', at + 1)) != std::string_view::npos;) {
      const std::string_view next = name.substr(at + 1, name.find('\'', at + 1) - at - 1);
      if (parse_uint(next) || (!next.empty() && plain_names_.find(next) != kNone<StringId>)) {
        return builder_.string(name.substr(0, at));
      }
    }
    return id;
  }

  void locate_edges() {
    const auto has_context = [&](const Routine& routine) {
      const std::string_view name = builder_.profile().text(routine.name);
      const size_t mark = name.find('\'');
      return mark != std::string_view::npos && !parse_uint(name.substr(mark + 1));
    };
    if (std::ranges::any_of(routines_, has_context)) {
      for (const Routine& routine : routines_) {
        const std::string_view name = builder_.profile().text(routine.name);
        plain_names_.intern(name.substr(0, name.find('\'')));
      }
    }
    graph_.node_count = routines_.size();
    Site last;
    MappingId binary{};
    FunctionId function{};
    for (const Site& site : sites_) {
      if (site.from != last.from || site.file != last.file) {
        binary = frames_.binary(routines_[site.from].binary);
        function = frames_.function(without_context(routines_[site.from].name), site.file, binary);
        last = site;
      }
      const Line line{function, std::max<int64_t>(static_cast<int64_t>(site.line), 0)};
      graph_.edges.push_back({site.from, site.to, builder_.location(binary, 0, {&line, 1})});
    }
  }

  LineReader lines_;
  const Limits& limits_;
  SkippedRecords skipped_;
  ProfileBuilder builder_;
  NativeFrames frames_{builder_};

  std::vector<size_t> columns_;  // the sample type of each cost in a line
  size_t position_count_ = 1;
  bool has_lines_ = true;
  bool is_from_valgrind_ = false;
  std::optional<__int128> totals_;
  std::optional<__int128> summary_;

  Aliases files_;
  Aliases names_;
  Aliases binaries_;
  Site here_;
  StringId binary_{};
  StringId callee_file_ = kNone<StringId>;
  Name callee_name_;
  std::array<uint64_t, 3> position_{};
  std::vector<int64_t> costs_;

  Table<CallNode, Routine> routines_;
  HashIndex<CallNode> routine_index_;
  StringTable plain_names_;
  std::vector<Site> sites_;  // one for each edge
  HashIndex<uint32_t> site_index_;
  uint32_t last_edge_ = 0;
  CallGraph graph_;
  __int128 first_event_total_ = 0;
};

}  // namespace

bool is_callgrind(std::string_view head) {
  if (head.starts_with("# callgrind format")) return true;
  return (head.starts_with("events:") || contains(head, "\nevents:")) &&
         (contains(head, "\nfn=") || contains(head, "\ncmd:"));
}

Result<Profile> read_callgrind(Input& input, const ReadOptions& options) {
  return CallgrindReader(input, options).read();
}

}  // namespace profscope
