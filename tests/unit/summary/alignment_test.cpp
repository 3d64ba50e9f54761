#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "profile/api/views.h"
#include "profile/base/text.h"
#include "profile/query/code/code_excerpts.h"
#include "profile/query/options/code_provider.h"
#include "profile/query/select/node_keys.h"
#include "tests/unit/reports/report_text.h"

namespace profscope {
namespace {

// Every file has 200 lines. Line 1 names g, and line 50 is a comment.
class EditedText final : public CodeProvider {
 public:
  explicit EditedText(SourceDiff diff = {}) : diff_(std::move(diff)) {}

  SourceText source(std::string_view path, std::string_view /*build_id*/) override {
    SourceText text{.local_path = std::string(path), .line_count = 200, .diff = diff_};
    for (int64_t number = 1; number <= text.line_count; ++number) {
      text.lines.push_back({number, number == 1    ? "void g() {"
                                    : number == 50 ? "// why"
                                                   : fmt::format("x{};", number)});
    }
    return text;
  }
  bool has_base_revision() const override { return !diff_.revision.empty(); }
  Result<std::vector<Routine>> routines(const MappedFile&, std::span<const uint64_t>,
                                        AssemblySyntax) override {
    return Error{"no code"};
  }

 private:
  SourceDiff diff_;
};

Profile starting_at(const std::map<std::string_view, int64_t>& starts, std::string_view stacks) {
  Profile profile = from_stacks(stacks);
  for (const FunctionId id : profile.functions.ids()) {
    const auto start = starts.find(profile.text(profile.functions[id].name));
    if (start != starts.end()) profile.functions[id].start_line = start->second;
  }
  return profile;
}

// "LINE EDIT BEFORE AFTER" for each sampled line.
std::string sampled_lines(const nlohmann::json& lines) {
  std::string text;
  for (const nlohmann::json& line : lines) {
    if (line["before_cum"] == 0 && line["after_cum"] == 0) continue;
    text += fmt::format("{} {} {} {}\n", line["line"].dump(), line.value("edit", "-"),
                        line["before_cum"].dump(), line["after_cum"].dump());
  }
  return text;
}

nlohmann::json ask(const Profile& profile, CodeProvider& code, std::string_view name,
                   std::string_view parameters) {
  Query query = query_of(profile);
  query.environment.code = &code;
  return nlohmann::json::parse(must(answer_view(name, query, must(Parameters::parse(parameters)))));
}

// The listing of f, which a saved page must have too.
nlohmann::json listing_of_f(const Profile& before, const Profile& after, SourceDiff diff = {},
                            std::string_view options = {}) {
  const Profile profile = compared(before, after);
  EditedText code(std::move(diff));
  const std::string parameters = fmt::format("match=^f$&{}", options);
  const nlohmann::json reply = ask(profile, code, "source", parameters);
  Query query = query_of(profile);
  query.environment.code = &code;
  CHECK(ask(profile, *must(open_excerpts(must(collect_excerpts(query)).encoded)), "source",
            parameters) == reply);
  REQUIRE(reply["functions"].size() == 1);
  return reply["functions"][0];
}

TEST_CASE("a function that only moved is aligned by its first line") {
  const Profile before = starting_at({{"f", 10}}, "f@a.c:11 40\nf@a.c:13;h 60");
  const std::string file = GENERATE("a.c", "/other/checkout/a.c");
  const Profile after = starting_at({{"f", 19}}, fmt::format("f@{0}:20 45\nf@{0}:22;h 90", file));
  const nlohmann::json f = listing_of_f(before, after);
  CHECK(f["alignment"] == "first_line");
  CHECK(sampled_lines(f["lines"]) == "20 - 40 45\n22 - 60 90\n");
  CHECK(sampled_lines(listing_of_f(before, after, {}, "swap=t")["lines"]) ==
        "20 - 45 40\n22 - 90 60\n");
}

TEST_CASE("sides that disagree are shown apart") {
  const auto alignment = [](std::string_view before, std::string_view after, int64_t next = 60) {
    return listing_of_f(starting_at({{"f", 40}, {"g", 60}}, before),
                        starting_at({{"f", 40}, {"g", next}}, after))["alignment"];
  };
  // A call that moved onto a line that was busy already.
  CHECK(alignment("f@a.c:41;h 50\nf@a.c:42;k 50", "f@a.c:41;k 50\nf@a.c:42;h 50") == "apart");
  // Too few samples to tell, but the next function shows that lines were added.
  CHECK(alignment("f@a.c:42 2\ng@a.c:61 1", "f@a.c:45 2\ng@a.c:64 1", 63) == "apart");
  CHECK(alignment("f@a.c:42 2\ng@a.c:61 1", "f@a.c:45 2\ng@a.c:61 1") == "first_line");
  CHECK(alignment("f@a.c:50 1", "f@a.c:51 1") == "apart");  // on a comment
  // A function was added below, and a slower line is still the same line.
  CHECK(alignment("f@a.c:42;h 20\ng@a.c:61 1", "f@a.c:42;h 900\ng@a.c:81 1", 80) == "first_line");

  const nlohmann::json f = listing_of_f(from_stacks("f@a.c:11 170"), from_stacks("f@a.c:20 690"));
  CHECK(sampled_lines(f["lines"]) == "20 current_only 0 690\n11 baseline_only 170 0\n");
  CHECK(f["lines"].back()["text"].is_null());
  CHECK_THAT(f["mismatch"].get<std::string>(), Catch::Contains("-base_revision"));
}

TEST_CASE("a function that is gone does not take the text of the one in its place") {
  const Profile after = starting_at({{"g", 1}}, "g@a.c:2 50");
  CHECK(sampled_lines(listing_of_f(starting_at({{"f", 1}}, "f@a.c:2 50"), after)["lines"]) ==
        "2 baseline_only 50 0\n");
}

TEST_CASE("a cost on a comment shows that the text is not the profile's") {
  EditedText code;
  const Profile profile = from_stacks("f@a.c:50 9\nf@a.c:51 1");
  CHECK_THAT(ask(profile, code, "source", "")["functions"][0]["warning"].get<std::string>(),
             Catch::Contains("line 50 of a.c has samples but no code"));
  CHECK(!ask(profile, code, "details", "key=" + node_key("f"))["lines"][1].contains("text"));
}

TEST_CASE("one build's lines need no alignment") {
  const auto of_one_build = [](std::string_view stacks) {
    Profile profile = from_stacks(stacks);
    const MappingId mapping =
        profile.mappings.add({.file_id = 1, .build_id = profile.strings.intern("ab")});
    for (const LocationId id : profile.locations.ids()) profile.locations[id].mapping = mapping;
    return profile;
  };
  const nlohmann::json f = listing_of_f(of_one_build("f@a.c:11 170"), of_one_build("f@a.c:20 690"));
  CHECK(sampled_lines(f["lines"]) == "11 - 170 0\n20 - 0 690\n");
}

TEST_CASE("a diff aligns inlined lines and the details' lines too") {
  const SourceDiff diff{"main", {{12, "old;"}, {150, "unrelated;"}}, {12, 13, 14}};
  const Profile before = starting_at({{"f", 10}, {"h", 30}}, "f@a.c:12 5\nf@a.c:13+h@a.c:31 7");
  const Profile after = starting_at({{"f", 10}, {"h", 32}}, "f@a.c:13 50\nf@a.c:15+h@a.c:33 8");
  const nlohmann::json f = listing_of_f(before, after, diff);
  CHECK(f["edited"] == true);
  CHECK(sampled_lines(f["lines"]) == "12 removed 5 0\n13 added 0 50\n15 - 7 8\n");
  CHECK(f["lines"][2]["text"] == "old;");
  CHECK(sampled_lines(f["lines"][6]["inlined"]) == "33 - 7 8\n");

  const Profile profile = compared(before, after);
  EditedText code(diff);
  CHECK(sampled_lines(ask(profile, code, "details", "key=" + node_key("f"))["lines"]) ==
        "13 added 0 50\n12 removed 5 0\n15 - 7 8\n");
  Query query = query_of(profile);
  query.environment.code = &code;
  CHECK(!contains(must(collect_excerpts(query)).encoded, "unrelated"));
}

TEST_CASE("a diff against the wrong revision is not believed") {
  const SourceDiff none{"HEAD", {}, {}};
  const nlohmann::json moved = listing_of_f(starting_at({{"f", 10}}, "f@a.c:11 3"),
                                            starting_at({{"f", 19}}, "f@a.c:20 3"), none);
  CHECK(sampled_lines(moved["lines"]) == "20 - 3 3\n");
  CHECK_THAT(moved["mismatch"].get<std::string>(), Catch::Contains("against HEAD does not fit"));
  CHECK(listing_of_f(from_stacks("f@a.c:11;h 50"), from_stacks("f@a.c:20;h 50"),
                     none)["alignment"] == "apart");
}

}  // namespace
}  // namespace profscope
