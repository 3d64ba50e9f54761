// Holds the engine against a plain walk over the samples, on seeded random profiles and options.
#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "profile/api/views.h"
#include "profile/base/text.h"
#include "profile/model/builder.h"
#include "profile/query/options/query_cache.h"
#include "tests/unit/support/support.h"

namespace profscope {
namespace {

struct PlainSample {
  std::string stack;  // a letter for each frame, root first
  char route;
  int64_t time;
  int64_t value;
  Side side;
};

// Each filter is a set of letters; empty if it is off.
struct PlainOptions {
  std::string focus, ignore, hide, show, show_from, prune_from, tagfocus, tagignore;
  int64_t start = 0, end = 0;  // no range if equal
  int64_t latest = -1;         // as a filter on the time label
  bool compare_range = false, swap = false, normalize = false, tagroot = false;

  std::string url() const {
    std::string text;
    const auto add = [&](std::string_view start_of_filter, const std::string& letters) {
      if (!letters.empty()) text += fmt::format("&{}^[{}]$", start_of_filter, letters);
    };
    add("f=", focus), add("i=", ignore), add("h=", hide), add("s=", show);
    add("sf=", show_from), add("prunefrom=", prune_from);
    add("tf=route=", tagfocus), add("ti=route=", tagignore);
    if (latest >= 0) text += fmt::format("&tf=clock=:{}", latest);
    if (start != end) text += fmt::format("&t={}ns:{}ns", start, end);
    return text + fmt::format("&compare_range={}&swap={}&norm={}&tagroot={}", compare_range, swap,
                              normalize, tagroot ? "route" : "");
  }
};

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  int below(int count) { return static_cast<int>(random_() % count); }
  char one_of(std::string_view letters) { return letters[below(static_cast<int>(letters.size()))]; }
  std::string word(std::string_view letters, int most) {
    std::string text;
    for (int left = 1 + below(most); left > 0; --left) text += one_of(letters);
    return text;
  }

 private:
  std::mt19937 random_;
};

constexpr std::string_view kFunctions = "abcdefgh";
constexpr std::string_view kRoutes = "xyz";

std::vector<PlainSample> random_samples(Dice& dice, int count, bool has_sides, bool has_negatives) {
  std::vector<std::string> pool(count / 2);
  for (std::string& stack : pool) stack = dice.word(kFunctions, 7);
  std::vector<PlainSample> samples;
  for (int at = 0; at < count; ++at) {
    const bool is_before = has_sides && (at < count / 3 || dice.below(50) == 0);
    samples.push_back({pool[dice.below(count / 2)], dice.one_of(kRoutes),
                       at * 1000 / count + dice.below(20), dice.below(9) - (has_negatives ? 2 : 0),
                       is_before ? Side::kBefore : Side::kAfter});
  }
  return samples;
}

// With `inlines`, each "b" is inlined into its caller.
Profile profile_of(const std::vector<PlainSample>& samples, Dice& dice, bool inlines) {
  ProfileBuilder builder;
  builder.add_sample_type({"samples", "count"});
  builder.profile().time_label = {builder.string("clock")};
  for (const PlainSample& sample : samples) {
    std::vector<std::vector<Line>> locations;
    for (const char& name : sample.stack) {
      if (!inlines || name != 'b' || locations.empty()) locations.emplace(locations.begin());
      locations[0].insert(locations[0].begin(), {builder.function({&name, 1}, "code.c")});
    }
    std::vector<LocationId> stack;
    stack.reserve(locations.size());
    for (const auto& lines : locations)
      stack.push_back(builder.location(kNone<MappingId>, 0, lines));
    const Label route = builder.text_label("route", {&sample.route, 1});
    builder.add_sample({builder.stack(stack), builder.labels({&route, 1}), sample.time,
                        builder.profile().find_or_add_run({"", sample.side})},
                       {&sample.value, 1});
    if (dice.below(static_cast<int>(samples.size())) < 8) builder.snapshot();  // ends a chunk
  }
  return std::move(builder).finish();
}

// It changes one or two options, as a user would, so that the cache has steps to reuse.
void change_options(PlainOptions& options, Dice& dice, bool has_sides, bool inlines) {
  const auto letters = [&](std::string_view from, int most) {
    return dice.below(3) != 0 ? "" : dice.word(from, most);
  };
  // pprof cuts inlined calls wherever their location occurs, which is not plain.
  const std::function<void()> changes[] = {
      [&] { options.focus = letters(kFunctions, 3); },
      [&] { options.ignore = letters(kFunctions, 1); },
      [&] { options.hide = letters(kFunctions, 2); },
      [&] { options.show = letters(kFunctions, 12); },
      [&] { options.show_from = inlines ? "" : letters(kFunctions, 3); },
      [&] { options.prune_from = inlines ? "" : letters(kFunctions, 2); },
      [&] { options.tagfocus = letters(kRoutes, 3); },
      [&] { options.tagignore = letters(kRoutes, 1); },
      [&] { options.latest = dice.below(2) == 0 ? -1 : dice.below(1100); },
      [&] { options.end = (options.start = dice.below(600)) + dice.below(2) * dice.below(700); },
      [&] { options.compare_range = !has_sides && !options.compare_range; },
      [&] { options.swap = !options.swap; },
      [&] { options.normalize = !options.normalize; },
      [&] { options.tagroot = !options.tagroot; },
  };
  for (int left = 1 + dice.below(2); left > 0; --left) changes[dice.below(std::size(changes))]();
}

// False if the sample is dropped.
bool filter_stack(std::string& stack, const PlainOptions& options) {
  const auto has = [&](const std::string& letters) {
    return stack.find_first_of(letters) != std::string::npos;
  };
  if ((!options.focus.empty() && !has(options.focus)) || has(options.ignore)) return false;
  std::erase_if(stack, [&](const char& name) {
    return contains(options.hide, {&name, 1}) ||
           (!options.show.empty() && !contains(options.show, {&name, 1}));
  });
  if (!options.show_from.empty()) stack.erase(0, stack.find_first_of(options.show_from));
  if (has(options.prune_from)) stack.resize(stack.find_last_of(options.prune_from) + 1);
  return !stack.empty();
}

// Values by name: "flat a", "cum a", "call ab", "box abc", "label x" and "total". None is 0.
using Figures = std::map<std::string, int64_t>;

Figures walk_plainly(std::vector<PlainSample> samples, const PlainOptions& options,
                     bool has_sides) {
  const bool has_range = options.start != options.end;
  const bool against_rest = options.compare_range && has_range;
  const bool is_comparison = has_sides || against_rest;
  BySide<double> magnitudes;
  std::map<std::string, BySide<int64_t>> sums;
  for (PlainSample& sample : samples) {
    const bool in_range = !has_range || (sample.time >= options.start && sample.time < options.end);
    const bool is_before = against_rest ? !in_range : sample.side == Side::kBefore;
    const Side side = is_before != (options.swap && is_comparison) ? Side::kBefore : Side::kAfter;
    magnitudes[side] += static_cast<double>(std::abs(sample.value));
    const std::string route(1, sample.route);
    if (options.tagroot) sample.stack.insert(0, route);
    if (!(in_range || against_rest) || (options.latest >= 0 && sample.time > options.latest) ||
        (!options.tagfocus.empty() && !contains(options.tagfocus, route)) ||
        contains(options.tagignore, route) || !filter_stack(sample.stack, options)) {
      continue;
    }
    const std::string& stack = sample.stack;
    std::set<std::string> names = {"total", "label " + route, std::string("flat ") + stack.back()};
    for (size_t at = 0; at < stack.size(); ++at) {
      names.insert({"cum " + stack.substr(at, 1), "box " + stack.substr(0, at + 1)});
      if (at > 0 && stack[at - 1] != stack[at]) names.insert("call " + stack.substr(at - 1, 2));
    }
    for (const std::string& name : names) sums[name][side] += sample.value;
  }
  const bool scales = options.normalize && is_comparison && magnitudes.after > 0;
  const double factor = scales ? magnitudes.before / magnitudes.after : 1;
  Figures figures;
  for (const auto& [name, sum] : sums) {
    figures[name] = std::llround(static_cast<double>(sum.after) * factor) - sum.before;
  }
  std::erase_if(figures, [](const auto& figure) { return figure.second == 0; });
  return figures;
}

// The replies, as they are and as figures.
std::pair<std::string, Figures> ask_engine(const Profile& profile, const PlainOptions& options,
                                           QueryCache* cache) {
  std::string replies;
  const auto ask = [&](std::string_view name, std::string_view parameters) {
    Query query = query_of(profile, options.url());
    query.environment.cache = cache;
    const std::string reply = must(answer_view(name, query, must(Parameters::parse(parameters))));
    replies += reply;
    return nlohmann::json::parse(reply);
  };
  const auto text = [](const nlohmann::json& value) { return value.get<std::string>(); };
  Figures figures;
  const auto top = ask("top", "");
  figures["total"] = top["filtered_total"];
  for (const auto& row : top["rows"]) {
    figures["flat " + text(row["name"])] = row["flat"];
    figures["cum " + text(row["name"])] = row["cum"];
  }
  const auto peek = ask("peek", "limit=20");
  for (const auto& function : peek["functions"]) {
    for (const auto& callee : function["callees"]) {
      figures["call " + text(function["name"]) + text(callee["name"])] = callee["value"];
    }
    for (const auto& caller : function["callers"]) {
      figures["call " + text(caller["name"]) + text(function["name"])] = caller["value"];
    }
  }
  const auto labels = ask("labels", "");
  for (const auto& key : labels["labels"]) {
    for (const auto& row : key["values"]) figures["label " + text(row["text"])] = row["value"];
  }
  const auto flame = ask("flame", "width=100000");
  const auto& boxes = flame["boxes"];
  std::string path;
  for (size_t box = 1; box < boxes["node"].size(); ++box) {
    path.resize(boxes["depth"][box].get<size_t>() - 1);
    path += text(flame["nodes"]["name"][boxes["node"][box].get<size_t>()]);
    figures["box " + path] = boxes["value"][box];
  }
  for (const std::string_view name : {"graph", "activity", "timeline"}) ask(name, "");
  std::erase_if(figures, [](const auto& figure) { return figure.second == 0; });
  return {replies, figures};
}

// A box that normalizing leaves no room for is not drawn, and a call between two nodes whose
// values both cancel out is not listed.
void drop_unlisted(Figures& expected, const Figures& got, const PlainOptions& options) {
  const auto is_listed = [&](char name) {
    return got.contains(std::string("flat ") + name) || got.contains(std::string("cum ") + name);
  };
  std::erase_if(expected, [&](const auto& figure) {
    const std::string& name = figure.first;
    if (name.starts_with("call ")) return !is_listed(name[5]) && !is_listed(name[6]);
    return options.normalize && name.starts_with("box ") && !got.contains(name) &&
           std::abs(figure.second) == 1;
  });
}

}  // namespace

TEST_CASE("the engine agrees with a plain walk over the samples, with a cache and without") {
  size_t figures_compared = 0;
  for (unsigned seed = 0; seed < 17; ++seed) {
    Dice dice(seed);
    const bool has_sides = seed % 2 == 0;
    const bool inlines = (seed & 2) != 0;
    const bool is_large = seed == 16;  // it has enough stacks for several workers
    const auto samples = random_samples(dice, is_large ? 8000 : 120, has_sides, (seed & 4) != 0);
    const Profile profile = profile_of(samples, dice, inlines);
    QueryCache cache(profile, (seed & 8) != 0 ? 3000 : QueryCache::kMostBytes);
    PlainOptions options;
    for (int step = 0; step < (is_large ? 2 : 16); ++step) {
      change_options(options, dice, has_sides, inlines);
      INFO("seed " << seed << ", " << options.url());
      const auto [replies, got] = ask_engine(profile, options, nullptr);
      Figures expected = walk_plainly(samples, options, has_sides);
      drop_unlisted(expected, got, options);
      for (const auto& [name, value] : expected) {
        if (!got.contains(name) || got.at(name) != value) FAIL(name << " should be " << value);
      }
      REQUIRE(got.size() == expected.size());
      REQUIRE((ask_engine(profile, options, &cache).first == replies));
      figures_compared += got.size();
    }
  }
  CHECK(figures_compared > 10'000);
}

}  // namespace profscope
