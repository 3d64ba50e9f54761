#include "profile/base/text.h"
#include "tests/unit/ghc/logs.h"

namespace profscope {
namespace {

std::string one_census(std::string_view bands, std::string_view job = "prog +RTS -hc") {
  return hp_file(fmt::format("BEGIN_SAMPLE 0.5\n{}END_SAMPLE 0.5\n", bands), job);
}

ReadOptions beside(std::string_view extension, const std::string& content) {
  return {.read_sibling = [=](std::string_view wanted) {
    return wanted == extension ? std::optional(content) : std::nullopt;
  }};
}

const std::string kGrowingHeap = hp_file(
    "BEGIN_SAMPLE 0\nEND_SAMPLE 0\n"
    "BEGIN_SAMPLE 1\n(1)steady/main\t100\n(2)spike/main\t5\n(3)leak/main\t1\nEND_SAMPLE 1\n"
    "MARK 1.5\n"
    "BEGIN_SAMPLE 2\n(1)steady/main\t100\n(2)spike/main\t150\n(3)leak/main\t20\nEND_SAMPLE 2\n"
    "BEGIN_SAMPLE 3\n(1)steady/main\t100\n(3)leak/main\t40\nEND_SAMPLE 3\n"
    "BEGIN_SAMPLE 4\nEND_SAMPLE 4\n");

TEST_CASE("a band of cost centres is a stack, leaf first") {
  CHECK(stacks(read_ghc(one_census("(301)build/main/Main.CAF\t10\n(9)go/lon...\t2\nMAIN\t1\n"))) ==
        "MAIN 1\nMain.CAF;main;build 10\nlon...;go 2\n");
}

TEST_CASE("an operator's slashes stay in its name") {
  CHECK(stacks(read_ghc(one_census("(1)/=/main\t1\n(2)</>/main\t2\n(3)///main\t3\n"))) ==
        "main;// 3\nmain;/= 1\nmain;</> 2\n");
}

TEST_CASE("any text names a band") {
  CHECK(
      series_of(read_ghc(one_census("Map Int 2\t6\n(,)\t5\nMARK\t4\n(#,#) 3\n\t2\na/b\t1\n"))) ==
      "0.5,Map Int 2,6\n0.5,\"(,)\",5\n0.5,MARK,4\n0.5,\"(#,#)\",3\n0.5,(unnamed),2\n0.5,a/b,1\n");
}

TEST_CASE("a JOB may hold quotes and line breaks") {
  CHECK(read_ghc(one_census("", "say \"\"hi\"\"\nDATE night")).comments ==
        Notes{"Job: say \"hi\"\nDATE night"});
}

TEST_CASE("a .hp file may have decimal commas, marks and Windows line endings") {
  std::string text;
  for (const char c : hp_file("MARK 0,1\nBEGIN_SAMPLE 0,25\nA\t8\nEND_SAMPLE 0,25\n")) {
    text += c == '\n' ? "\r\n" : std::string(1, c);
  }
  CHECK(series_of(read_ghc(text)) == "0.25,A,8\n");
  CHECK(markers_of(read_ghc(text)) == "100000000 : MARK\n");
  std::erase(text, '\n');
  CHECK(contains(error_of(read_profile(text)), "lone carriage return"));
}

TEST_CASE("a census that is half written is left out") {
  const Profile profile = read_ghc(one_census("A\t8\n") + "BEGIN_SAMPLE 1\nA\t900\nB\t1");
  CHECK(series_of(profile) == "0.5,A,8\n");
  CHECK(profile.notes ==
        Notes{"the file is cut off; its last census is half written and is left out"});
}

TEST_CASE("a bad .hp line is refused by its number") {
  CHECK(error_of(read_profile(one_census("A many\n"))) ==
        "line 6: expected a band and its size, not \"A many\"");
  CHECK(error_of(read_profile(hp_file("BEGIN_SAMPLE soon\n"))) ==
        "line 5: \"soon\" is not a time in seconds");
}

TEST_CASE("a retainer set is named from the .prof file, if its number still fits") {
  const std::string hp = one_census("(5)go,SYSTEM\t8\n(6)other\t2\n", "prog +RTS -hr");
  const std::string prof = "SET 5 = {<Main.go,Main.main>, <SYSTEM.SYSTEM>}\nSET 6 = {<Main.go>}\n";
  CHECK(stacks(read_ghc(hp)) == "go,SYSTEM 8\nother 2\n");
  CHECK(stacks(read_ghc(hp, beside(".prof", prof))) ==
        "other 2\n{<Main.go,Main.main>, <SYSTEM.SYSTEM>} 8\n");
}

TEST_CASE("an info table is named from the eventlog beside the .hp file") {
  const std::string log = eventlog("1 info_table 4096 sat_s1_info|15|[Int]|go|Main|Main.hs:7:3-9");
  const std::string hp = one_census("0x1000\t8\n0x2000\t2\n", "prog +RTS -hi -l");
  CHECK(series_of(read_ghc(hp, beside(".eventlog", log))) ==
        "0.5,sat_s1_info in Main.go :: [Int] (Main.hs:7:3-9),8\n0.5,0x2000,2\n");
}

TEST_CASE("censuses are never summed") {
  const Profile profile = read_ghc(kGrowingHeap);
  CHECK(stacks(profile) == "main;leak 20\nmain;spike 150\nmain;steady 100\n");
  CHECK(stacks(profile, "time_range=2.5:5") == "main;leak 40\nmain;steady 100\n");
  CHECK(stacks(profile, "census=1.1s") == "main;leak 1\nmain;spike 5\nmain;steady 100\n");
  CHECK(stacks(profile, "census=3&base_census=1") ==
        "main;leak 39\nmain;spike -5\nmain;steady 0\n");
}

TEST_CASE("-series has every selected band at every census in the range") {
  CHECK(series_of(read_ghc(kGrowingHeap), "ignore=steady&time_range=2:3.5") ==
        "2,(2)spike/main,150\n2,(3)leak/main,20\n3,(2)spike/main,0\n3,(3)leak/main,40\n");
}

TEST_CASE("bands are ordered by size, variation, growth or name") {
  const auto order = [](std::string_view by) {
    const std::string rows = series_of(read_ghc(kGrowingHeap), fmt::format("band_order={}", by));
    std::string numbers;
    for (const std::string_view row : split(rows, '\n')) {
      if (row.starts_with("0,")) numbers += row[3];
    }
    return numbers;
  };
  CHECK(order("size") == "123");
  CHECK(order("variation") == "213");
  CHECK(order("growth") == "312");
  CHECK(order("name") == "123");
}

TEST_CASE("-hp writes the selected range and bands, with the marks") {
  CHECK(report_text(hp_report, read_ghc(kGrowingHeap), "focus=leak&time_range=1:2.5") ==
        hp_file("BEGIN_SAMPLE 1.000000\n(3)leak/main\t1\nEND_SAMPLE 1.000000\nMARK 1.500000\n"
                "BEGIN_SAMPLE 2.000000\n(3)leak/main\t20\nEND_SAMPLE 2.000000\n"));
}

TEST_CASE("-chart draws the top bands and the rest, and keeps names as text") {
  const std::string svg =
      report_text(chart_report, read_ghc(one_census("<script>\t9\nb\t2\nc\t1\n")), "bands=1");
  CHECK(contains(svg, "<title>&lt;script&gt;</title>"));
  CHECK(contains(svg, "<title>(other)</title>"));
  CHECK_FALSE(contains(svg, "<title>b</title>"));
  CHECK(contains(svg, "one census, of 12B at 0.5s"));
}

}  // namespace
}  // namespace profscope
