#include <fmt/core.h>

#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <string_view>

#include "profile/api/views.h"
#include "profile/formats/read.h"
#include "profile/model/merge.h"
#include "profile/model/subtract.h"
#include "profile/query/select/node_keys.h"
#include "profile/report/reports.h"
#include "tests/unit/support/support.h"

namespace profscope {
namespace {

using nlohmann::json;

json reply(const Profile& profile, std::string_view name, std::string_view parameters = {}) {
  return json::parse(view(profile, name, parameters));
}

// "name start+width" for each box, indented by its depth.
std::string flame(const Profile& profile, std::string_view parameters = {}) {
  const json answer = reply(profile, "flame", parameters);
  const json& boxes = answer["boxes"];
  std::string text;
  for (size_t i = 0; i < boxes["node"].size(); ++i) {
    const int node = boxes["node"][i];
    text += fmt::format("{}{} {}+{}\n", std::string(boxes["depth"][i].get<size_t>(), ' '),
                        node < 0 ? "all" : answer["nodes"]["name"][node].get<std::string>(),
                        boxes["start"][i].dump(), boxes["width"][i].dump());
  }
  return text;
}

// The given fields of each row, a row on each line.
std::string rows_of(const json& rows, std::initializer_list<const char*> fields) {
  std::string text;
  for (const json& row : rows) {
    for (const char* field : fields) {
      text += row[field].is_string() ? row[field].get<std::string>() : row[field].dump();
      text += ' ';
    }
    text.back() = '\n';
  }
  return text;
}

Profile shop() {
  return from_stacks(
      "main;read@io.c:7;parse@p.c:3;alloc 40 user=ann\n"
      "main;read@io.c:9 10 user=bob\n"
      "main;write;alloc 30 user=bob\n"
      "idle 20");
}

}  // namespace

TEST_CASE("a flame graph has the widest box on the left") {
  CHECK(flame(shop()) ==
        "all 0+100\n"
        " main 0+80\n"
        "  read 0+50\n"
        "   parse 0+40\n"
        "    alloc 0+40\n"
        "  write 50+30\n"
        "   alloc 50+30\n"
        " idle 80+20\n");
}

TEST_CASE("a flame graph leaves out what the pixels cannot show") {
  CHECK(flame(shop(), "width=2") == "all 0+100\n main 0+80\n  read 0+50\n");
  CHECK(flame(shop(), "width=2&from=0.6&to=1") ==
        "all 0+100\n main 0+80\n  write 50+30\n   alloc 50+30\n idle 80+20\n");
}

TEST_CASE("an exported flame graph spreads the chosen part over its width") {
  const std::string picture = reply(shop(), "export", "format=flamegraph&from=0.6&to=1")["text"];
  CHECK_THAT(picture, Catch::Contains(R"(idle (20, 20.00%)</title><rect x="610.0")"));
}

TEST_CASE("a zoom follows its path as far as that exists") {
  const std::string path = node_key("main") + "." + node_key("write");
  CHECK(flame(shop(), "zoom=" + path) == "all 0+100\n main 0+80\n  write 0+30\n   alloc 0+30\n");
  CHECK(reply(shop(), "flame", "ignore=write&zoom=" + path)["zoom_depth"] == 1);
}

TEST_CASE("a pivot gathers one function's callers or callees") {
  CHECK(flame(shop(), "pivot=" + node_key("read")) ==
        "all 0+50\n read 0+50\n  parse 0+40\n   alloc 0+40\n");
  CHECK(flame(shop(), "inverted=t&hide=main|read&pivot=" + node_key("alloc")) ==
        "all 0+70\n alloc 0+70\n  parse 0+40\n  write 40+30\n");
}

TEST_CASE("a comparison's flame graph keeps what vanished") {
  const Profile profile =
      must(pair_up(from_stacks("same 9\nnew 3"), from_stacks("same 9\ngone 5")));
  CHECK(flame(profile) == "all 0+26\n same 0+18\n gone 18+5\n new 23+3\n");
  CHECK(flame(profile, "side=after") == "all 0+12\n same 0+9\n new 9+3\n");
  CHECK(flame(profile, "side=change") == "all 0+8\n gone 0+5\n new 5+3\n");
  CHECK(reply(profile, "flame")["boxes"]["before"] == json{14, 9, 5, 0});
}

TEST_CASE("the flame graph and the top table agree on every function") {
  std::mt19937 random(GENERATE(range(0U, 10U)));
  std::string text;
  for (int sample = 0; sample < 60; ++sample) {
    text += "f0";
    for (auto depth = random() % 8; depth > 0; --depth) {
      text += fmt::format("{}f{}", random() % 4 == 0 ? '+' : ';', random() % 6);
    }
    text += fmt::format(" {}\n", 1 + random() % 9);
  }
  const Profile profile = from_stacks(text);
  const json table = reply(profile, "top", "hide=f5");
  const json picture = reply(profile, "flame", "hide=f5&width=1000");
  std::map<std::string, int64_t> self;
  for (size_t box = 1; box < picture["boxes"]["node"].size(); ++box) {
    const int node = picture["boxes"]["node"][box];
    self[picture["nodes"]["name"][node]] += picture["boxes"]["self"][box].get<int64_t>();
  }
  REQUIRE(table["rows"].size() == self.size());
  for (const json& row : table["rows"]) {
    CHECK(row["flat"] == self[row["name"]]);
    const std::string key = row["key"];
    CHECK(reply(profile, "flame", "hide=f5&pivot=" + key)["boxes"]["value"][0] == row["cum"]);
    CHECK(reply(profile, "details", "hide=f5&key=" + key)["cum"] == row["cum"]);
  }
}

TEST_CASE("the top table sorts, searches and pages") {
  const auto rows = [](std::string_view parameters) {
    return rows_of(reply(shop(), "top", parameters)["rows"], {"name", "flat", "cum"});
  };
  CHECK(rows("") == "alloc 70 70\nidle 20 20\nread 10 50\nmain 0 80\nparse 0 40\nwrite 0 30\n");
  CHECK(rows("sort=cum&offset=1&limit=2") == "alloc 70 70\nread 10 50\n");
  CHECK(rows("order=name&reverse=t&q=R") == "write 0 30\nread 10 50\nparse 0 40\n");
  CHECK(rows("n=1") == "alloc 70 70\n");
  CHECK(rows("nf=0.6") == "alloc 70 70\nmain 0 80\n");
  CHECK(rows("offset=99").empty());
  CHECK(reply(shop(), "top", "find=" + node_key("read"))["found"] == 2);
}

TEST_CASE("a search is literal unless asked, and counts a sample once") {
  const Profile profile = from_stacks("http.(*conn).serve;http.read 5\nother 1");
  CHECK(reply(profile, "search", "q=(*conn)")["count"] == 1);
  const json found = reply(profile, "search", "q=^http&regex=t");
  CHECK(found["count"] == 2);
  CHECK(found["value"] == 5);
  CHECK_FALSE(answer_view("search", query_of(profile), {{{"q", "(*conn)"}, {"regex", "t"}}}));
}

TEST_CASE("details list a function's neighbours, lines and labels") {
  const json details = reply(shop(), "details", "key=" + node_key("read"));
  CHECK(rows_of(details["callers"], {"name", "value"}) == "main 50\n");
  CHECK(rows_of(details["callees"], {"name", "value"}) == "parse 40\n");
  CHECK(rows_of(details["lines"], {"file", "line", "flat", "cum"}) ==
        "io.c 7 0 40\nio.c 9 10 10\n");
  CHECK(rows_of(details["labels"][0]["values"], {"text", "value"}) == "ann 40\nbob 10\n");
  CHECK(reply(shop(), "details", "focus=idle&key=" + node_key("read"))["found"] == false);
}

TEST_CASE("each label value's filter selects just that value") {
  const Profile profile = from_stacks(
      "a 1 path=/a,b\na 2 path=/a\na 4 path=.*\na 8 path=b\n"
      "a 16 bytes=1024\na 32 bytes=1025\na 64 id=9007199254740993\na 128 id=9007199254740992");
  const json labels = reply(profile, "labels")["labels"];
  REQUIRE(labels.size() == 3);
  for (const json& key : labels) {
    for (const json& value : key["values"]) {
      const Parameters filter{{{"tf", value["filter"]}}};
      const json totals = json::parse(must(answer_view("totals", query_of(profile), filter)));
      CHECK(totals["filtered_total"] == value["value"]);
    }
  }
}

TEST_CASE("a filter that matches nothing is a warning") {
  CHECK(reply(shop(), "totals", "focus=nothing")["warnings"] ==
        json{"Focus expression matched no samples"});
}

TEST_CASE("folded stacks are summed and sorted, and read back whatever the names") {
  CHECK(must(folded_report(query_of(shop(), "hide=alloc|parse"), "")).content ==
        "idle 20\nmain;read 50\nmain;write 30\n");
  const Profile awkward = must(read_profile(fixture("cases/awkward-names.pb.gz")));
  const Profile again = must(read_profile(must(folded_report(query_of(awkward), "")).content));
  REQUIRE(again.sample_count() == 8);
  for (const StackId stack : again.stacks.ids()) CHECK(again.stacks[stack].size() == 2);
}

}  // namespace profscope
