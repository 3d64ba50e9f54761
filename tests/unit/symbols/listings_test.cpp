#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/api/views.h"
#include "profile/base/text.h"
#include "profile/query/code/assembly_listing.h"
#include "profile/query/code/code_excerpts.h"
#include "profile/query/options/code_provider.h"
#include "profile/report/reports.h"
#include "tests/unit/reports/report_text.h"
#include "tests/unit/support/support.h"

namespace profscope {
namespace {

// Every file has 200 lines, each of which says which it is.
class NumberedLines final : public CodeProvider {
 public:
  SourceText source(std::string_view path, std::string_view /*build_id*/) override {
    SourceText text{
        .local_path = std::string(path), .line_count = 200, .has_changed = path == "edited.h"};
    for (int64_t number = 1; number <= text.line_count; ++number) {
      text.lines.push_back({number, fmt::format("text {}", number)});
    }
    return text;
  }
  Result<std::vector<Routine>> routines(const MappedFile&, std::span<const uint64_t>,
                                        AssemblySyntax) override {
    return Error{"no code"};
  }
};

Query with_source(const Profile& profile, std::string_view options = {}) {
  static NumberedLines lines;
  Query query = query_of(profile, options);
  query.environment.code = &lines;
  return query;
}

struct FlatAndCum {
  int64_t flat = 0;
  int64_t cum = 0;
  bool operator==(const FlatAndCum&) const = default;
};

using LineKey = std::pair<std::string, int64_t>;  // a function and a line
using LineValues = std::map<LineKey, FlatAndCum>;

// The sampled rows of -list or -weblist: "FLAT CUM LINE:TEXT" under a heading.
LineValues listed_values(std::string_view listing) {
  LineValues values;
  std::string function;
  for (std::string_view row : split(listing, '\n')) {
    if (consume_prefix(row, "<h2>")) function = row.substr(0, row.find('<'));
    if (row.starts_with("ROUTINE")) function = split_fields(row)[2];
    consume_prefix(row, "<details>");
    if (contains(row, "class=\"line\"")) row.remove_prefix(row.find('>') + 1);
    const std::vector<std::string_view> cells = split_fields(row.substr(0, row.find(':')));
    if (cells.size() != 3 || !parse_int(cells[2]) || cells[1] == ".") continue;
    values[{function, *parse_int(cells[2])}] = {parse_int(cells[0]).value_or(0),
                                                parse_int(cells[1]).value()};
  }
  return values;
}

// Few functions and lines, so that they recur within stacks and within inlined calls.
struct RandomStacks {
  std::string text;
  LineValues expected;

  explicit RandomStacks(unsigned seed) {
    std::mt19937 random(seed);
    const auto below = [&](unsigned limit) { return static_cast<int64_t>(random() % limit); };
    for (int sample = 0; sample < 20; ++sample) {
      const int64_t value = 1 + below(50);
      std::map<LineKey, bool> on_stack;
      LineKey frame;
      for (int64_t left = 1 + below(8); left > 0; --left) {
        frame = {fmt::format("f{}", below(4)), below(4) * 7};
        on_stack[frame] = true;
        const char separator = left == 1 ? ' ' : below(2) == 0 ? ';' : '+';
        text += fmt::format("{}@a.c:{}{}", frame.first, frame.second, separator);
      }
      text += fmt::format("{}\n", value);
      expected[frame].flat += value;
      for (const auto& entry : on_stack) expected[entry.first].cum += value;
    }
  }
};

TEST_CASE("listings agree with the samples, with each other and with top") {
  const RandomStacks stacks(GENERATE(range(0U, 40U)));
  const std::string_view options = GENERATE("", "noinlines=t", "hide=f1", "focus=f2&show=f[023]",
                                            "show_from=f3", "prune_from=f0");
  CAPTURE(stacks.text, options);
  const Profile profile = from_stacks(stacks.text);
  const Query query = with_source(profile, options);
  const LineValues listed = listed_values(must(list_report(query, ".")).content);
  CHECK(listed == listed_values(must(weblist_report(query, ".")).content));
  if (options.empty()) CHECK(listed == stacks.expected);

  std::map<std::string, int64_t> flat;
  for (const auto& [key, values] : listed) flat[key.first] += values.flat;
  std::map<std::string, int64_t> flat_in_top;
  const std::string rows = top(profile, options);
  for (const std::string_view row : split(trim(rows), '\n')) {
    flat_in_top[std::string(split_fields(row)[2])] = *parse_int(split_fields(row)[0]);
  }
  CHECK(flat == flat_in_top);
}

nlohmann::json source_json(const Query& query, std::string_view parameters = {}) {
  return nlohmann::json::parse(
      must(answer_view("source", query, must(Parameters::parse(parameters)))));
}

std::vector<int64_t> line_numbers(const nlohmann::json& function) {
  std::vector<int64_t> numbers;
  for (const nlohmann::json& line : function["lines"]) numbers.push_back(line["line"]);
  return numbers;
}

TEST_CASE("the source view opens on the hottest functions") {
  const Profile profile = from_stacks("main@m.c:1;a@a.c:1 2\nmain@m.c:2;b@b.c:7 5\nc@c.c:1 1");
  const nlohmann::json reply = source_json(with_source(profile), "limit=2");
  CHECK(reply["function_count"] == 3);
  REQUIRE(reply["functions"].size() == 2);
  CHECK(reply["functions"][0]["name"] == "b");
  CHECK(reply["functions"][0]["hottest_line"] == 7);
  CHECK(reply["functions"][1]["name"] == "a");
}

TEST_CASE("a line holds the tree of what was inlined there") {
  const Profile profile = from_stacks("f@a.c:10+g@g.h:3+h@h.h:4 5\nf@a.c:10+g@g.h:3 2\nf@a.c:10 1");
  const nlohmann::json line =
      source_json(with_source(profile), "match=f")["functions"][0]["lines"][5];
  CHECK(line["flat"] == 1);
  CHECK(line["cum"] == 8);
  std::string tree;
  for (const nlohmann::json& at : line["inlined"]) {
    tree += fmt::format("{} {} {} {} {}\n", at["depth"].dump(), at["name"].dump(),
                        at["flat"].dump(), at["cum"].dump(), at["text"].dump());
  }
  CHECK(tree == "1 \"g\" 2 7 \"text 3\"\n2 \"h\" 5 5 \"text 4\"\n");
}

TEST_CASE("an inlined neighbour's instructions belong to the line that calls it") {
  Routine routine;
  routine.instructions = {{0, "imul", {{"mix", "/b/w.go", 3}, {"work", "/b/w.go", 7}}},
                          {4, "inc", {{"work", "/b/w.go", 6}}}};
  const auto of_line = [&](std::string_view function, int64_t line) {
    return instructions_of_line(routine, {function, "w.go", "/a/w.go"}, line);
  };
  CHECK(of_line("work", 7) == std::vector<size_t>{0});
  CHECK(of_line("work", 3).empty());
  CHECK(of_line("mix", 3) == std::vector<size_t>{0});
  CHECK(of_line("mix", 6).empty());
  CHECK(of_line("work(int)", 6) == std::vector<size_t>{1});
}

TEST_CASE("overloads share a listing, without the code between them") {
  Profile profile = from_stacks("f@a.c:11 1\ng@a.c:101 1");
  profile.functions[FunctionId{0}].start_line = 10;
  profile.functions[FunctionId{1}].start_line = 100;
  profile.functions[FunctionId{1}].name = profile.functions[FunctionId{0}].name;
  CHECK(line_numbers(source_json(with_source(profile))["functions"][0]) ==
        std::vector<int64_t>{10, 11, 12, 13, 14, 15, 16, 100, 101, 102, 103, 104, 105, 106});
}

TEST_CASE("a Go function that is not where it should start is warned of") {
  const auto warning = [](std::string_view frame) {
    Profile profile = from_stacks(fmt::format("{}:12 1", frame));
    profile.functions[FunctionId{0}].start_line = 10;
    return source_json(with_source(profile))["functions"][0]["warning"].get<std::string>();
  };
  CHECK_THAT(warning("sort.Ints@sort.go"), Catch::Contains("elsewhere in sort.go"));
  CHECK(warning("main.text@main.go").empty());
  CHECK(warning("main.run.func1@main.go").empty());
  CHECK(warning("made_by_macro@main.c").empty());
}

TEST_CASE("a comparison's lines have both sides") {
  const Profile profile = compared(from_stacks("f@a.c:1 5"), from_stacks("f@a.c:1 2"));
  const nlohmann::json line = source_json(with_source(profile))["functions"][0]["lines"][0];
  CHECK(line["before_flat"] == 5);
  CHECK(line["after_flat"] == 2);
  CHECK(line["flat"] == -3);
}

TEST_CASE("weblist keeps a profile's text as text") {
  const Profile profile = from_stacks("<script>@<b>.c:1+<i>@<u>.c:2 1");
  const std::string page = must(weblist_report(with_source(profile), ".")).content;
  CHECK_THAT(page, Catch::Contains("&lt;script&gt;"));
  for (const char* tag : {"<script", "<b>", "<i>", "<u>"}) CHECK(!contains(page, tag));
}

TEST_CASE("saved excerpts list as the files do, and hold nothing else") {
  const Profile profile = from_stacks("f@a.c:20;g@a.c:100+h@b.c:3 5");
  const Query live = with_source(profile);
  const CodeExcerpts excerpts = must(collect_excerpts(live));
  CHECK(excerpts.files == std::vector<std::string>{"a.c", "b.c"});
  CHECK(!contains(excerpts.encoded, "text 50"));

  const auto provider = must(open_excerpts(excerpts.encoded));
  Query saved = live;
  saved.environment.code = provider.get();
  CHECK(source_json(saved, "match=.") == source_json(live, "match=."));
  for (size_t size = 1; size < excerpts.encoded.size(); ++size) {
    REQUIRE(!open_excerpts(std::string_view(excerpts.encoded).substr(0, size)));
  }
}

TEST_CASE("an edited file's text is shown only with a warning") {
  const Profile profile = from_stacks("f@a.c:10+g@edited.h:3 5");
  const Query query = with_source(profile);
  CHECK(!source_json(query, "match=g")["functions"][0]["warning"].get<std::string>().empty());
  CHECK(
      source_json(query, "match=f")["functions"][0]["lines"][5]["inlined"].at(0)["text"].is_null());
  CHECK(must(collect_excerpts(query)).files == std::vector<std::string>{"a.c"});
}

TEST_CASE("peek has each chosen function's callers and callees") {
  const Profile profile = from_stacks("main;f+g 5\nother;f 2");
  const nlohmann::json reply = nlohmann::json::parse(view(profile, "peek", "match=^f$"));
  REQUIRE(reply["function_count"] == 1);
  const nlohmann::json& peeked = reply["functions"][0];
  CHECK(peeked["cum"] == 7);
  CHECK(peeked["callers"][1]["name"] == "other");
  CHECK(peeked["callers"][1]["value"] == 2);
  CHECK(peeked["callees"][0]["inlined"] == true);
  const std::string key = peeked["key"];
  CHECK(nlohmann::json::parse(view(profile, "peek", "key=" + key)) == reply);
  CHECK(nlohmann::json::parse(view(profile, "peek", "format=text&match=^f$"))["text"] ==
        report_text(peek_report, profile, "", "^f$"));
}

}  // namespace
}  // namespace profscope
