#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>
#include <string>

#include "profile/query/select/node_keys.h"
#include "profile/report/reports.h"
#include "tests/unit/support/support.h"

namespace profscope {
namespace {

nlohmann::json answer(const Profile& profile, std::string_view name, std::string_view parameters) {
  return nlohmann::json::parse(view(profile, name, parameters));
}

// With recursion, inlining, names that are no regular expressions, and labels that may be missing.
Profile tangled_profile() {
  std::mt19937 random(16);
  const auto frame = [&] {
    constexpr std::string_view kFunctions[] = {"main.(*Shop).search@shop.go",
                                               "start(Thread*)@vm.cc", "f@a.c", "ff@a.c",
                                               "runtime.grow@runtime/slice.go"};
    const std::string_view function = kFunctions[random() % 5];
    return fmt::format("{}:{}", function, 1 + random() % 2);
  };
  std::string text;
  for (int sample = 0; sample < 40; ++sample) {
    text += frame();
    for (size_t depth = random() % 5; depth > 0; --depth) {
      text += random() % 3 == 0 ? "+" : ";";
      text += frame();
    }
    text += fmt::format(" {}{}\n", 1 + sample, sample % 3 == 0 ? "" : " user=ann");
  }
  return from_stacks(text);
}

std::string zoomed_path(const Profile& profile, std::string_view options,
                        std::initializer_list<std::string_view> names) {
  std::string zoom;
  for (const std::string_view name : names) zoom += node_key(name) + ".";
  const auto flame = answer(profile, "flame", fmt::format("{}&zoom={}", options, zoom));
  std::string path;
  for (size_t box = 1; box <= flame["zoom_depth"]; ++box) {
    path +=
        flame["nodes"]["name"][flame["boxes"]["node"][box].get<size_t>()].get<std::string>() + ";";
  }
  return path;
}

}  // namespace

TEST_CASE("an exact filter acts on its node and on no other, however nodes are named") {
  const Profile profile = tangled_profile();
  const auto [options, words] =
      GENERATE(table<std::string, std::string>({{"g=functions", "functions"},
                                                {"g=lines", "lines"},
                                                {"g=files", "files"},
                                                {"noinlines=t", "functions,noinlines"},
                                                {"g=files&tagleaf=user", "files"},
                                                {"own=t", "functions"}}));
  const auto all = answer(profile, "top", options);
  REQUIRE(all["rows"].size() > 3);
  for (const auto& row : all["rows"]) {
    const std::string key = row["key"];
    const auto filtered = [&, options = options, words = words](std::string_view filter) {
      return answer(profile, "details",
                    fmt::format("{}&key={}&{}=?{},key={}:", options, key, filter, words, key));
    };
    INFO(options << " " << row["name"]);
    CHECK(filtered("f")["filtered_total"] == row["cum"]);
    CHECK(filtered("sf")["filtered_total"] == row["cum"]);
    CHECK(filtered("i")["filtered_total"] == all["total"].get<int>() - row["cum"].get<int>());
    CHECK(filtered("h")["found"] == false);
    CHECK(filtered("prunefrom")["flat"] == row["cum"]);
  }
}

TEST_CASE("under noinlines, an exact filter finds a function that another filter has uncovered") {
  const Profile profile = from_stacks("main;outer+inner 1\nmain;other 2");
  for (const std::string uncover : {"hide=outer", "show=main|inner|other"}) {
    const std::string options = "noinlines=true&" + uncover;
    CHECK(stacks(profile, options + "&focus=?functions,noinlines:inner") == "main;inner 1\n");
    CHECK(stacks(profile, options + "&ignore=?functions,noinlines:inner") == "main;other 2\n");
  }
}

TEST_CASE("an exact filter keeps its meaning at another granularity") {
  const Profile profile = from_stacks("f@a.c:1 1\nf@a.c:2 2\nf@a.c:2;g@a.c:9 4");
  CHECK(top(profile, "ignore=?lines:f a.c:2") == "1 1 f\n");
  CHECK(top(profile, "focus=?lines,leaf:f a.c:2") == "2 2 f\n");
  CHECK_THAT(error_of(select_samples(query_of(profile, "focus=?line:f"))),
             Catch::Contains("focus: ") && Catch::Contains("\"line\" is no granularity"));
}

TEST_CASE("a band of recorded stacks outlasts later filters, and a shown band follows them") {
  const Profile profile = from_stacks("main;load 1\nmain;load;grow 2\nmain;grow 4");
  CHECK(stacks(profile, "focus=?functions,leaf:grow&hide=grow") == "main 4\nmain;load 2\n");
  CHECK(stacks(profile, "focus=?functions,leaf,shown:load&hide=grow") == "main;load 3\n");
}

TEST_CASE("a zoom is found again after frames are removed, added or renamed") {
  const Profile profile = from_stacks(
      "main@m.c:1;lib@l.c:1;walk@m.c:5;walk@m.c:6;leaf@m.c:9 3\nmain@m.c:2;leaf@m.c:9 5");
  CHECK(zoomed_path(profile, "h=lib", {"main", "lib", "walk"}) == "main;walk;");
  CHECK(zoomed_path(profile, "", {"main", "walk"}) == "main;lib;walk;");
  CHECK(zoomed_path(profile, "sf=walk", {"main", "lib", "walk", "walk"}) == "walk;walk;");
  CHECK(zoomed_path(profile, "collapse=t", {"main", "lib", "walk", "walk", "leaf"}) ==
        "main;lib;walk;leaf;");
  CHECK(zoomed_path(profile, "g=lines", {"main", "lib"}) == "main m.c:1;lib l.c:1;");
  CHECK(zoomed_path(profile, "i=lib", {"main", "lib", "walk", "walk", "leaf"}) == "main;");
}

TEST_CASE("-tags folds a thousand values of one sample each, unless -trim is off") {
  std::string text = "a 5 id=busy\nb 5 id=busy\n";
  for (int id = 0; id < 1000; ++id) text += fmt::format("a 1 id={}\n", id);
  const Profile profile = from_stacks(text);
  const auto tags = [&](std::string_view options) {
    return must(tags_report(query_of(profile, options), "")).content;
  };
  CHECK_THAT(tags(""), Catch::Contains("busy") &&
                           Catch::Contains("991 (98.12%): (991 more values, each of one sample)"));
  CHECK_THAT(tags("trim=f"), Catch::Contains(": 999\n") && !Catch::Contains("more values"));
}

}  // namespace profscope
