#include "profile/base/text.h"
#include "tests/unit/ghc/logs.h"

namespace profscope {
namespace {

std::string prof_file(std::string_view tree, std::string_view ticks = "200 ticks @ 1000 us") {
  return fmt::format(
      "\tFri Dec 25 04:37 2026 Time and Allocation Profiling Report  (Final)\n\n"
      "\t   prog +RTS -p -RTS\n\n"
      "\ttotal time  =        0.20 secs   ({})\n"
      "\ttotal alloc = 1,000,000 bytes  (excludes profiling overheads)\n\n"
      "COST CENTRE MODULE %time %alloc\n\ngo Main 75.0 90.0\n\n"
      "                       individual      inherited\n{}",
      ticks, tree);
}

TEST_CASE("a .prof file with ticks has exact costs and source lines") {
  const Profile profile = read_ghc(prof_file(
      "COST CENTRE MODULE SRC            no. entries %time %alloc %time %alloc ticks  bytes\n\n"
      "MAIN        MAIN   <built-in>       1       0   0.0    0.0 100.0  100.0     0      0\n"
      " main       Main   A.hs:(3,1)-(9,4) 2       1  25.5   10.0 100.0  100.0    51  99999\n"
      "  go        Main   my src/A.hs:7:3  3      40  74.5   90.0  74.5   90.0   149 900001\n"));
  CHECK(stacks(profile) == "MAIN;Main.main 51000000\nMAIN;Main.main;Main.go 149000000\n");
  CHECK(top(profile, "si=alloc&g=lines") ==
        "900001 900001 Main.go my src/A.hs:7\n99999 1000000 Main.main A.hs:3\n0 1000000 MAIN\n");
  CHECK(stacks(profile, "si=entries") == "MAIN;Main.main 1\nMAIN;Main.main;Main.go 40\n");
  CHECK(profile.notes.empty());
}

TEST_CASE("an old .prof file has percentages, and columns that touch") {
  const Profile profile =
      read_ghc(prof_file("COST CENTRE MODULE   no. entries %time %alloc %time %alloc\n\n"
                         "MAIN        MAIN       1       0   0.0    0.0 100.0  100.0\n"
                         " go         Char8104975       40  70,0   90.0  70.0   90.0\n"
                         " my work    Main       3       1  30.0   10.0  30.0   10.0\n",
                         "10 ticks @ 20 ms"));
  CHECK(stacks(profile) == "MAIN;Char8.go 140000000\nMAIN;Main.my work 60000000\n");
  CHECK(contains(profile.notes.at(0), "rounded to 0.1"));
}

TEST_CASE("what a .prof file's percentages round away is shown") {
  std::string rows =
      "COST CENTRE MODULE no. entries %time %alloc %time %alloc\n"
      "MAIN        MAIN     1       0 100.0   92.0 100.0  100.0\n";
  for (int row = 0; row < 200; ++row) rows += " go Main 2 0 0.0 0.0 0.0 0.0\n";
  CHECK(stacks(read_ghc(prof_file(rows)), "si=alloc") == "(lost to rounding) 80000\nMAIN 920000\n");
}

TEST_CASE("the rows that a cut-off .prof file lacks are not put down to rounding") {
  const std::string rows =
      "COST CENTRE MODULE no. entries %time %alloc %time %alloc\n"
      "MAIN        MAIN     1       0  50.0   40.0 100.0  100.0\n";
  for (const char* rest : {"", " ", " go   Main"}) {
    CHECK(stacks(read_ghc(prof_file(rows + rest)), "si=alloc") == "MAIN 400000\n");
  }
}

TEST_CASE("a damaged row of a .prof file is skipped, and its children get no other parent") {
  const std::string rows =
      "COST CENTRE MODULE no. entries %time %alloc %time %alloc ticks bytes\n"
      "MAIN MAIN 1 0 0.0 0.0 0.0 0.0 0 1\n"
      " a   Main 2 0 0.0 0.0 0.0 0.0 0 2\n"
      " b   Main 3 0 0.0\n";
  const Profile last = read_ghc(prof_file(rows));
  CHECK(stacks(last, "si=alloc") == "MAIN 1\nMAIN;Main.a 2\n");
  CHECK(last.notes.at(0).starts_with("skipped 1 of 3 lines, at line 16: expected a cost centre"));
  CHECK(error_of(read_profile(prof_file(rows), {.strict = true})).starts_with("line 16"));

  const std::string child = "a warning\n  c  Main 4 0 0.0 0.0 0.0 0.0 0 4\n";
  CHECK(stacks(read_ghc("$ cat prog.prof\n" + prof_file(rows + child)), "si=alloc") ==
        "MAIN 1\nMAIN;(damaged row);Main.c 4\nMAIN;Main.a 2\n");
}

TEST_CASE("a damaged .prof file is refused with the place") {
  const std::string columns = "COST CENTRE MODULE no. entries %time %alloc %time %alloc\n";
  CHECK(error_of(read_profile(prof_file(columns + "  go Main 1 0 0.0 0.0 0.0 0.0\n"))) ==
        "line 14: a cost centre is indented too far to have a parent");
  CHECK(error_of(read_profile(prof_file(columns + "go Main 1 0 0.0\n")))
            .starts_with("line 14: expected a cost centre and its costs"));
  CHECK(error_of(read_profile(prof_file(""))) == "the file ends before its tree of cost centres");
}

TEST_CASE("a .prof file in JSON") {
  const std::string head = R"({"program": "prog", "total_ticks": 5, "tick_interval": 1000,
    "cost_centres": [{"id": 1, "label": "MAIN", "module": "MAIN", "src_loc": "<built-in>"},
                     {"id": 2, "label": "go", "module": "Main", "src_loc": "A.hs:7:3-9"}],
    "profile": {"id": 1, "entries": 0, "alloc": 8, "ticks": 0, "children": [)";
  const auto with_child = [&](int id) {
    return fmt::format(
        R"({}{{"id": {}, "entries": 4, "alloc": 64, "ticks": 5, "children": []}}]}}}})", head, id);
  };
  const Profile profile = read_ghc(with_child(2));
  CHECK(stacks(profile, "g=lines") == "MAIN;Main.go A.hs:7 5000000\n");
  CHECK(stacks(profile, "si=alloc") == "MAIN 8\nMAIN;Main.go 64\n");
  CHECK(contains(error_of(read_profile(with_child(3))), "cost centre 3 is not defined"));
}

}  // namespace
}  // namespace profscope
