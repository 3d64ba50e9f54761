#include "profile/query/select/label_filter.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "profile/base/text.h"
#include "profile/model/base_label.h"
#include "profile/model/units.h"
#include "profile/query/names/label_keys.h"
#include "profile/query/select/exact_filter.h"

namespace profscope {
namespace {

using LabelTest = std::function<bool(std::span<const Label>)>;

// "64kb": an integer, and letters for its unit.
struct Quantity {
  int64_t number = 0;
  std::string_view unit;

  static std::optional<Quantity> parse(std::string_view text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789", 1));
    const std::string_view unit = text.substr(digits.size());
    const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
    if (!std::all_of(unit.begin(), unit.end(), is_letter)) return std::nullopt;
    if (const std::optional<int64_t> number = parse_int(digits)) return Quantity{*number, unit};
    // Span IDs are shown unsigned.
    if (const auto bits = parse_uint(digits)) return Quantity{static_cast<int64_t>(*bits), unit};
    return std::nullopt;
  }

  Scaled in(std::string_view target) const {
    return scale_value(static_cast<double>(number), unit, target);
  }
};

// "4", "4:", ":4" or "1kb:4mb", with both ends included.
struct NumberRange {
  std::optional<Quantity> low;
  std::optional<Quantity> high;
  std::string unit;

  static std::optional<NumberRange> parse(std::string_view text) {
    const std::vector<std::string_view> ends = split(text, ':');
    NumberRange range{Quantity::parse(ends.front()), Quantity::parse(ends.back()), ""};
    if (ends.size() > 2 || (!range.low && !range.high) || (!range.low && !ends.front().empty()) ||
        (!range.high && !ends.back().empty())) {
      return std::nullopt;
    }
    const Quantity& first = range.low ? *range.low : *range.high;
    range.unit = first.in(first.unit).unit;
    if (range.high && range.high->in(range.unit).unit != range.unit) return std::nullopt;
    return range;
  }

  bool contains(const Quantity& value) const {
    const Scaled scaled = value.in(unit);
    // Doubles cannot tell large numbers apart, so the integers break a tie where they can.
    const auto compare = [&](const Quantity& bound) {
      const double limit = bound.in(unit).value;
      if (scaled.value != limit) return scaled.value < limit ? -1 : 1;
      if (static_cast<double>(value.number) != static_cast<double>(bound.number)) return 0;
      return value.number < bound.number ? -1 : value.number > bound.number ? 1 : 0;
    };
    return scaled.unit == unit && (!low || compare(*low) >= 0) && (!high || compare(*high) <= 0);
  }
};

struct KeyAndValue {
  std::string_view key;  // empty: any
  std::string_view value;

  explicit KeyAndValue(std::string_view expression) : value(expression) {
    if (const size_t equals = expression.find('='); equals != std::string_view::npos) {
      key = expression.substr(0, equals);
      value = expression.substr(equals + 1);
    }
  }
};

// The first time for which `is_reached` holds, given that it holds for all later ones.
template <class Predicate>
int64_t first_time(int64_t low, int64_t high, Predicate is_reached) {
  while (low < high) {
    const int64_t middle = std::midpoint(low, high);
    if (is_reached(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// The times whose label is in the range. The label rises with the time, so they are one stretch.
TimeRange times_in_range(const Profile& profile, std::string_view key, const NumberRange& range) {
  const std::optional<TimeLabel>& clock = profile.time_label;
  if (!clock || !(key.empty() || key == profile.text(clock->key))) return {0, 0};
  const std::string unit = numeric_label_units(profile)[clock->key];
  const auto is_within = [&](const NumberRange& bounds, int64_t time) {
    return bounds.contains({clock->at(time).number, unit});
  };
  const NumberRange from{range.low, {}, range.unit};
  const NumberRange up_to{{}, range.high, range.unit};
  // Past the last sample, the label might overflow.
  const int64_t end = profile.end_time();
  return {first_time(0, end, [&](int64_t time) { return is_within(from, time); }),
          first_time(0, end, [&](int64_t time) { return !is_within(up_to, time); })};
}

bool covers_every_sample(TimeRange times, const Profile& profile) {
  return times.start < times.end &&
         std::all_of(profile.chunks.begin(), profile.chunks.end(), [&](const auto& chunk) {
           return times.contains(chunk->times.min()) && times.contains(chunk->times.max());
         });
}

bool matches_all(std::span<const Label>) { return true; }

LabelTest range_test(const Profile& profile, std::string_view key, const NumberRange& range) {
  return [&profile, key, range, units = numeric_label_units(profile)](auto labels) {
    return std::any_of(labels.begin(), labels.end(), [&](const Label& label) {
      return label.is_number() && (key.empty() || profile.text(label.key) == key) &&
             range.contains({label.number, units.find(label.key)->second});
    });
  };
}

// With a key, any expression may match one of its values. With none, each expression must match
// some "key:value".
Result<LabelTest> pattern_test(const Profile& profile, const KeyAndValue& filter,
                               PatternCompiler compile) {
  struct Memoized {
    std::shared_ptr<Pattern> pattern;
    std::unordered_map<uint64_t, bool> answers;
  };
  std::vector<Memoized> patterns;
  for (const std::string_view expression : split(filter.value, ',')) {
    TRY_ASSIGN(std::shared_ptr<Pattern> pattern, compile(expression));
    patterns.push_back({std::move(pattern), {}});
  }
  return LabelTest([&profile, key = filter.key, patterns](std::span<const Label> labels) mutable {
    const auto finds_label = [&](Memoized& memo) {
      return std::any_of(labels.begin(), labels.end(), [&](const Label& label) {
        if (label.is_number() || (!key.empty() && profile.text(label.key) != key)) return false;
        const auto [answer, is_new] =
            memo.answers.try_emplace(uint64_t{index_of(label.key)} << 32 | index_of(label.text));
        if (is_new) {
          const std::string prefix = key.empty() ? std::string(profile.text(label.key)) + ":" : "";
          answer->second = memo.pattern->matches(prefix + std::string(profile.text(label.text)));
        }
        return answer->second;
      });
    };
    return key.empty() ? std::all_of(patterns.begin(), patterns.end(), finds_label)
                       : std::any_of(patterns.begin(), patterns.end(), finds_label);
  });
}

LabelTest span_test(const Profile& profile, std::string_view span) {
  return [&profile, span, keys = span_keys(profile)](std::span<const Label> labels) {
    return std::any_of(labels.begin(), labels.end(), [&](const Label& label) {
      return std::find(keys.begin(), keys.end(), label.key) != keys.end() &&
             label_value_text(profile, label) == span;
    });
  };
}

LabelTest missing_test(const Profile& profile, std::string_view key) {
  return [id = profile.strings.find(key)](std::span<const Label> labels) {
    return std::none_of(labels.begin(), labels.end(),
                        [&](const Label& label) { return label.key == id; });
  };
}

// `mark` is the label of the samples from before, in a comparison.
LabelFilter::Marks test_label_sets(const Profile& profile, const LabelTest& test,
                                   std::optional<Label> mark) {
  LabelFilter::Marks matches;
  std::vector<Label> marked;
  for (const LabelSetId set : profile.label_sets.ids()) {
    const std::span<const Label> labels = profile.label_sets[set];
    matches.after.add(test(labels));
    if (!mark) continue;
    marked.assign(labels.begin(), labels.end());
    marked.push_back(*mark);
    matches.before.add(test(marked));
  }
  return matches;
}

}  // namespace

Result<LabelFilter> make_label_filter(Profile profile, const Query& query) {
  const auto mark = profile.is_comparison() ? std::optional(base_label(profile)) : std::nullopt;
  LabelFilter result;
  result.stays.after.resize(profile.label_sets.size(), 1);
  if (mark) result.stays.before = result.stays.after;
  const auto apply = [&](const LabelTest& test, TimeRange times, bool wanted,
                         std::string_view title) {
    const bool always = covers_every_sample(times, profile);
    LabelFilter::Marks matches = test_label_sets(profile, always ? matches_all : test, mark);
    if (times.start < times.end && !always)
      return result.time_tests.push_back({matches, times, wanted});
    bool matched = false;
    for (const Side side : kSides) {
      for (const LabelSetId set : matches[side].ids()) {
        matched |= matches[side][set] != 0;
        if ((matches[side][set] != 0) != wanted) result.stays[side][set] = 0;
      }
    }
    if (!matched) query.environment.warn(fmt::format("{} expression matched no samples", title));
  };

  for (const bool focus : {true, false}) {
    const std::string_view title = focus ? "TagFocus" : "TagIgnore";
    const Filter& filter = focus ? query.options.tagfocus : query.options.tagignore;
    for (const std::string& expression : filter.expressions) {
      if (std::string_view key = expression; consume_prefix(key, kMissingLabelPrefix)) {
        apply(missing_test(profile, key), {0, 0}, focus, title);
        continue;
      }
      const KeyAndValue parts(expression);
      const std::optional<NumberRange> range = NumberRange::parse(parts.value);
      const Result<LabelTest> test = range
                                         ? range_test(profile, parts.key, *range)
                                         : pattern_test(profile, parts, query.environment.compile);
      if (!test) return fail("{}: {}", to_lower(title), test.error().message);
      apply(*test, range ? times_in_range(profile, parts.key, *range) : TimeRange{0, 0}, focus,
            title);
    }
  }
  if (!query.options.span.empty())
    apply(span_test(profile, query.options.span), {0, 0}, true, "Span");
  return result;
}

Result<ShownLabels> narrow_label_sets(Profile& profile, const Query& query) {
  ShownLabels shown;
  for (const LabelSetId set : profile.label_sets.ids()) shown.add(set);
  for (const bool show : {true, false}) {
    const std::string_view title = show ? "TagShow" : "TagHide";
    const Filter& filter = show ? query.options.tagshow : query.options.taghide;
    for (const std::string& expression : filter.expressions) {
      const auto pattern = query.environment.compile(expression);
      if (!pattern) return fail("{}: {}", to_lower(title), pattern.error().message);
      std::unordered_map<StringId, bool> answers;
      bool matched = false;
      for (LabelSetId& set : shown) {
        std::vector<Label> kept;
        for (const Label& label : profile.label_sets[set]) {
          const auto [answer, is_new] = answers.try_emplace(label.key);
          if (is_new) answer->second = (*pattern)->matches(profile.text(label.key));
          matched |= answer->second;
          if (answer->second == show) kept.push_back(label);
        }
        set = profile.label_sets.intern(kept);
      }
      if (!matched) query.environment.warn(fmt::format("{} expression matched no samples", title));
    }
  }
  return shown;
}

}  // namespace profscope
