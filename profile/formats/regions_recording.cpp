#include "profile/formats/regions_recording.h"

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/text/lines.h"

namespace profscope {
namespace {

class RegionRecordingParser {
 public:
  RegionRecordingParser(const Limits& limits, ProfileBuilder& builder)
      : limits_(limits), builder_(builder) {}

  Status parse_line(std::string_view line, int64_t line_number) {
    object_ = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (!object_.is_object()) return fail("not a JSON object");
    line_number_ = line_number;
    TRY(line_number == 1 ? header() : event());
    return bad_field_;
  }

  RegionRecording finish() && { return std::move(recording_); }

 private:
  using Json = nlohmann::json;
  using Recording = RegionRecording;
  static constexpr int64_t kLargest = int64_t{1} << 61;
  static constexpr size_t kMostCounters = 256;

  Status header() {
    if (const int64_t version = number("profscope_regions"); version != 1) {
      return fail("version {} of the region recording needs a newer profscope", version);
    }
    builder_.profile().time_nanos = number("started", INT64_MAX);
    Mapping program;
    program.file = builder_.string(text("program"));
    program.has_functions = program.has_filenames = program.has_line_numbers = true;
    program_ = builder_.add_mapping(program);
    for (const Json& counter : list("counters")) {
      if (!counter.is_array() || counter.size() != 2) return fail("a counter is not [name, unit]");
      const std::string name(as_text(counter[0], "counters"));
      recording_.counters.push_back({{name, std::string(as_text(counter[1], "counters"))}});
    }
    if (recording_.counters.empty() || recording_.counters[0].type.type != "wall") {
      return fail("the first counter is not wall");
    }
    if (recording_.counters.size() > kMostCounters) return fail("too many counters");
    return {};
  }

  Status event() {
    const std::string_view kind = text("event");
    if (kind == "spend") return spend();
    if (kind == "stack") return stack();
    if (kind == "enter") {
      enter();
    } else if (kind == "leave") {
      add(Recording::Leave{number("hit"), string("mark")});
    } else if (kind == "thread") {
      add(Recording::Thread{number("tid"), string("name")});
    } else if (kind == "probe") {
      TRY_ASSIGN(Recording::Values costs, values());
      recording_.probes.push_back(std::move(costs));
    } else if (kind == "region") {
      recording_.regions.push_back(string("name"));
    } else if (kind == "note") {
      builder_.profile().comments.emplace_back(text("text"));
    } else {
      return fail("unknown event {}", quote(kind));
    }
    return {};
  }

  void enter() {
    const bool has_source = object_.contains("function");
    const Line line{builder_.function(text("name"), has_source ? text("file") : ""),
                    has_source ? number("line") : 0};
    add(Recording::Enter{number("hit"), number("count"), number("at"), string("name"),
                         builder_.location(program_, 0, {&line, 1}),
                         has_source ? string("function") : StringId::kEmpty,
                         object_.contains("caller") ? string("caller") : StringId::kEmpty});
  }

  Status spend() {
    TRY_ASSIGN(Recording::Values spent, values());
    if (spent[0] < 0) return fail("wall time is negative");
    const Json& given = list("values");
    for (size_t i = 0; i < spent.size(); ++i) {
      Recording::Counter& counter = recording_.counters[i];
      ++(given[i].is_null() ? counter.missed : counter.read);
      counter.has_moved |= spent[i] != 0;
    }
    add(Recording::Spend{number("from"), number("to"), number("stops", 2), std::move(spent)});
    return {};
  }

  Status stack() {
    Recording::Stack sampled{number("tid"), number("time"), number("period"), {}};
    const Json& functions = list("functions");
    if (std::cmp_greater(functions.size(), limits_.max_stack_depth)) {
      return over_limit("a stack", "max_stack_depth", limits_.max_stack_depth);
    }
    for (const Json& function : functions) {
      sampled.functions.push_back(builder_.string(as_text(function, "functions")));
    }
    recording_.stacks.push_back(std::move(sampled));
    return {};
  }

  Result<Recording::Values> values() {
    const Json& given = list("values");
    if (given.size() != recording_.counters.size()) {
      return fail("{} values for {} counters", given.size(), recording_.counters.size());
    }
    Recording::Values result;
    for (const Json& value : given) {
      result.push_back(value.is_null() ? 0 : as_number(value, "values", -kLargest, kLargest));
      magnitude_ += std::abs(result.back());
      if (magnitude_ > kLargest) return fail("the values add up to more than 64 bits hold");
    }
    return result;
  }

  template <class What>
  void add(What what) {
    recording_.events.push_back({line_number_, number("lane"), std::move(what)});
  }

  // A field that is missing or wrong reads as empty, and fails the line afterwards.
  const Json& field(const char* key) const {
    static const Json missing;
    const auto found = object_.find(key);
    return found == object_.end() ? missing : *found;
  }
  void reject(const char* key, std::string_view expected) {
    if (bad_field_) bad_field_ = fail("expected {} in \"{}\"", expected, key);
  }
  int64_t as_number(const Json& value, const char* key, int64_t least, int64_t most) {
    const bool fits = value.is_number_unsigned()
                          ? std::cmp_less_equal(value.get<uint64_t>(), most)
                          : value.is_number_integer() && value.get<int64_t>() >= least;
    if (!fits) reject(key, "a whole number in range");
    return fits ? value.get<int64_t>() : 0;
  }
  std::string_view as_text(const Json& value, const char* key) {
    if (value.is_string()) return value.get_ref<const std::string&>();
    reject(key, "text");
    return {};
  }
  int64_t number(const char* key, int64_t most = kLargest) {
    return as_number(field(key), key, 0, most);
  }
  std::string_view text(const char* key) { return as_text(field(key), key); }
  StringId string(const char* key) { return builder_.string(text(key)); }
  const Json& list(const char* key) {
    static const Json empty = Json::array();
    if (field(key).is_array()) return field(key);
    reject(key, "a list");
    return empty;
  }

  const Limits& limits_;
  ProfileBuilder& builder_;
  Recording recording_;
  MappingId program_{};
  Json object_;
  int64_t line_number_ = 0;
  int64_t magnitude_ = 0;
  Status bad_field_;
};

}  // namespace

Result<RegionRecording> parse_region_recording(Input& input, const Limits& limits,
                                               ProfileBuilder& builder) {
  RegionRecordingParser parser(limits, builder);
  LineReader lines(input, limits);
  while (const auto line = lines.next()) {
    // A recording is cut off when GDB is killed.
    if (lines.is_unterminated() && lines.line_number() > 1 && !nlohmann::json::accept(*line)) {
      note_unterminated_line(lines, false, builder.profile());
    } else if (const Status status = parser.parse_line(*line, lines.line_number()); !status) {
      return lines.error("{}", status.error().message);
    }
  }
  TRY(lines.status());
  if (lines.line_number() == 0) return fail("the recording is empty");
  return std::move(parser).finish();
}

}  // namespace profscope
