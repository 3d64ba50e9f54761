#include "profile/formats/v8/source_map.h"

#include <map>
#include <string>

#include "tests/unit/formats/reading.h"

namespace profscope {
namespace {

// "path:line:column" from 0, or "none".
std::string origin_in(const SourceMap& map, int32_t line, int32_t column) {
  const SourceMap::Segment* const segment = map.find({line, column});
  if (segment == nullptr) return "none";
  return fmt::format("{}:{}:{}", map.sources[segment->source].path, segment->original.line,
                     segment->original.column);
}

Result<SourceMap> map_with(std::string_view mappings, std::string_view more = "") {
  return SourceMap::parse(
      fmt::format(R"({{"sources": ["../a.ts", "b%20c.ts"], "mappings": "{}"{}}})", mappings, more),
      "/app/dist/app.js.map", {.max_string_length = 4});
}

// What esbuild makes of eight lines that declare parse, emit and Lexer.
constexpr std::string_view kMinifiedScript =
    R"((()=>{function s(n){return n+1}var t=async n=>s(n),c=class{constructor(){t("😀")}};)"
    R"(new c([].map(n=>s(n)),t,c);})();)";
constexpr std::string_view kMinifiedMap = R"({"sources": ["a.js"], "sourcesContent": ["text"],
    "names": ["parse", "text", "emit", "tree", "Lexer", "x"], "mappings": ")"
                                          "MAAA,SAASA,EAAMC,EAAM,CACnB,OAAOA,EAAO,CAChB,CACA,IAAMC,"
                                          "EAAO,MAAOC,GAASH,EAAMG,CAAI,EACjCC,EAAN,"
                                          "KAAY,CACV,aAAc,CAAEF,EAAK,IAAI,CAAG,CAC9B,EACA,IAAIE,"
                                          "EAAM,CAAC,EAAE,IAAIC,GAAKL,EAAMK,CAAC,CAAC,"
                                          "EAAGH,EAAME,CAAK\"}";

Profile minified_function(std::string_view name, int column, std::string_view map = kMinifiedMap) {
  const std::map<std::string_view, std::string_view> files{{"/app.js", kMinifiedScript},
                                                           {"/app.js.map", map}};
  ReadOptions options;
  options.read_script = [&](std::string_view path) {
    return LocalFile{std::string(path), std::string(files.at(path))};
  };
  return parsed(fmt::format(R"({{"nodes": [{{"hitCount": 1, "callFrame": {{"functionName": "{}",
      "url": "file:///app.js", "lineNumber": 0, "columnNumber": {}}}}}]}})",
                            name, column),
                options);
}

}  // namespace

TEST_CASE("a source map's segment lasts until the next on its line") {
  const SourceMap map = must(map_with("EAAA,ICgBE,E;;ADDD"));
  CHECK(origin_in(map, 0, 1) == "none");
  CHECK(origin_in(map, 0, 5) == "/app/a.ts:0:0");
  CHECK(origin_in(map, 0, 6) == "/app/dist/b c.ts:16:2");
  CHECK(origin_in(map, 0, 8) == "none");
  CHECK(origin_in(map, 1, 0) == "none");
  CHECK(origin_in(map, 2, 99) == "/app/a.ts:15:1");
}

TEST_CASE("a source map may have a root, or sections") {
  CHECK(origin_in(must(map_with("AAAA", R"(, "sourceRoot": "/src/lib")")), 0, 0) ==
        "/src/a.ts:0:0");
  const SourceMap map = must(SourceMap::parse(R"({"sections": [
      {"offset": {"line": 0, "column": 0}, "map": {"sources": ["a"], "mappings": "AAAA"}},
      {"offset": {"line": 0, "column": 9}, "map": {"sources": ["webpack://b"], "mappings": "AAAA;AACA"}}]})",
                                              "/x.map", {}));
  CHECK(origin_in(map, 0, 8) == "/a:0:0");
  CHECK(origin_in(map, 0, 9) == "webpack://b:0:0");
  CHECK(origin_in(map, 1, 0) == "webpack://b:1:0");
}

TEST_CASE("a damaged source map is refused") {
  CHECK(error_of(map_with("AEAA")) == "the source 2 is out of range");
  CHECK(error_of(map_with("AAAAA")) == "the name 0 is out of range");
  CHECK(error_of(map_with("AADA")) == "the line -1 is out of range");
  CHECK_THAT(error_of(map_with(GENERATE("AA", "AAAAAA", "AAAg", "A!", "gggggggggggggggA"))),
             Catch::Contains("\"mappings\" has a"));
}

TEST_CASE("minified functions get their original names, places and source") {
  CHECK(rows_of(minified_function("s", 16)) == "parse@/a.js:1 1\n");
  CHECK(rows_of(minified_function("t", 37)) == "emit@/a.js:4 1\n");
  CHECK(rows_of(minified_function("c", 70)) == "Lexer@/a.js:6 1\n");
  CHECK(rows_of(minified_function("", 96)) == "(anonymous a.js:8)@/a.js:8 1\n");
  CHECK(minified_function("s", 16).embedded_sources.at("/a.js")->text == "text");
}

TEST_CASE("a source map that is damaged or of another build is not used, with a note") {
  const Profile stale = minified_function("s", 17);
  CHECK(rows_of(stale) == "s@/app.js:1 1\n");
  CHECK_THAT(stale.notes.at(0), Catch::Contains("app.js is not the script that ran"));
  const Profile damaged = minified_function("s", 16, kMinifiedMap.substr(0, 30));
  CHECK(rows_of(damaged) == "s@/app.js:1 1\n");
  CHECK_THAT(damaged.notes.at(0), Catch::Contains("/app.js.map is not used: cut off"));
}

}  // namespace profscope
