#include <string>

#include "tests/unit/formats/reading.h"

namespace profscope {
namespace {

// One function, declared on line 10.
std::string v8_rows(std::string_view url, std::string_view node, std::string_view members = "") {
  return rows_of(parsed(fmt::format(
      R"({{"nodes": [{{"id": 1, "callFrame": {{"functionName": "f", "url": "{}", "lineNumber": 9}},
          {}}}] {}}})",
      url, node, members)));
}

}  // namespace

TEST_CASE("V8's samples are dealt evenly to the lines of positionTicks") {
  const std::string_view node =
      R"("hitCount": 3, "positionTicks": [{"line": 11, "ticks": 2}, {"line": 12, "ticks": 1}])";
  CHECK(v8_rows("a.js", node) == "f@a.js:11 2\nf@a.js:12 1\n");
  CHECK(v8_rows("a.js", node, R"(, "samples": [1, 1, 1], "timeDeltas": [0, 1, 1], "endTime": 3)") ==
        "f@a.js:11 1 1000 @0\nf@a.js:12 1 1000 @1000\nf@a.js:11 1 1000 @2000\n");
  CHECK(v8_rows("a.js", node, R"(, "samples": [1, 1, 1, 1, 1, 1])") ==
        "f@a.js:11 4\nf@a.js:12 2\n");
}

TEST_CASE("V8's ticks that are on no line of the function stay on its declaration") {
  CHECK(v8_rows("a.js", R"("hitCount": 5, "positionTicks": [{"line": 11, "ticks": 2}])") ==
        "f@a.js:11 2\nf@a.js:10 3\n");
  CHECK(v8_rows("a.js", R"("hitCount": 2, "positionTicks": [{"line": 3, "ticks": 2}])") ==
        "f@a.js:10 2\n");
}

TEST_CASE("a file URL becomes a path") {
  const std::string_view once = R"("hitCount": 1)";
  CHECK(v8_rows("file:///my%20shop/c++%C3%A9.mjs?v=2", once) == "f@/my shop/c++é.mjs:10 1\n");
  CHECK(v8_rows("file:///C:/100%/a.js", once) == "f@C:/100%/a.js:10 1\n");
  CHECK(v8_rows("file://localhost/a.js", once) == "f@/a.js:10 1\n");
  CHECK(v8_rows("/a%20b.js", once) == "f@/a%20b.js:10 1\n");
}

TEST_CASE("anonymous functions in files of one name stay apart") {
  const auto node = [](std::string_view url, int line) {
    return fmt::format(R"({{"hitCount": 1, "callFrame": {{"url": "{}", "lineNumber": {}}}}})", url,
                       line);
  };
  CHECK(stacks(parsed(fmt::format(R"({{"nodes": [{},{},{},{},{}]}})", node("/app/a/index.js", 0),
                                  node("/app/b/index.js", 0), node("/app/a/lib/main.js", 0),
                                  node("/app/b/lib/main.js", 0), node("/app/b/index.js", 1)))) ==
        "(anonymous a/index.js:1) 1\n(anonymous a/lib/main.js:1) 1\n(anonymous b/index.js:1) 1\n"
        "(anonymous b/lib/main.js:1) 1\n(anonymous index.js:2) 1\n");
}

TEST_CASE("functions on one line stay apart") {
  const auto node = [](int id, std::string_view name, int line, int column) {
    return fmt::format(R"({{"id": {}, "hitCount": 1, "callFrame": {{"functionName": "{}",
        "url": "a.js", "lineNumber": {}, "columnNumber": {}}}}})",
                       id, name, line, column);
  };
  CHECK(rows_of(parsed(fmt::format(R"({{"nodes": [{},{},{},{},{},{}]}})", node(1, "", 0, 0),
                                   node(2, "", 0, 9), node(3, "t", 0, 20), node(4, "t", 0, 30),
                                   node(5, "u", 0, 900), node(6, "", 1, 900)))) ==
        "(anonymous a.js:1:1)@a.js:1 1\n(anonymous a.js:1:10)@a.js:1 1\n"
        "t (a.js:1:21)@a.js:1 1\nt (a.js:1:31)@a.js:1 1\n"
        "u@a.js:1 1\n(anonymous a.js:2:901)@a.js:2 1\n");
}

}  // namespace profscope
