// massif and heaptrack.
#include <string>

#include "profile/base/text.h"
#include "tests/unit/formats/reading.h"

namespace profscope {
namespace {

using Catch::Contains;

std::string massif_snapshot(int time, int bytes, std::string_view tree = {}) {
  return fmt::format(
      "snapshot=0\n#---\ntime={}\nmem_heap_B={}\nmem_heap_extra_B=8\nmem_stacks_B=0\n"
      "heap_tree={}\n{}",
      time, bytes, tree.empty() ? "empty" : "detailed", tree);
}

const std::string kMassifHead = "desc: (none)\ncmd: ./app\ntime_unit: ms\n";
constexpr std::string_view kMassifTree =
    "n2: 100 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n"
    " n2: 90 0x10: grow(int) (a.c:3)\n"
    "  n0: 60 0x20: main (a.c:9)\n"
    "  n0: 30 0x30: ??? (in /lib/libz.so)\n"
    " n0: 10 in 2 places, all below massif's threshold (1.00%)\n";

// Allocations of 16 bytes in `f` (0) and of 256 in `g` (1), which is inlined into `main`.
const std::string kHeaptrackHead =
    "v 10400 3\nX ./app\ns 4 main\ns 1 f\ns 1 g\ns 3 a.c\n"
    "i 10 0 1 4 9\ni 20 0 2\ni 30 0 3 4 2 1 4 8\nt 1 0\nt 2 1\nt 3 0\na 10 2\na 100 3\n";
const std::string kHeaptrackEnd = "\n# strings: 4\n# ips: 3\n";

}  // namespace

TEST_CASE("massif's trees are censuses, and lead from the leaf to the root") {
  const Profile profile = parsed(kMassifHead + massif_snapshot(0, 0) + massif_snapshot(1, 50) +
                                 massif_snapshot(2, 100, kMassifTree));
  CHECK(rows_of(profile) ==
        "main@a.c:9;grow(int)@a.c:3 60 @2000000\n[libz.so];grow(int)@a.c:3 30 @2000000\n"
        "(below threshold) 10 @2000000\n");
  CHECK(profile.censuses.size() == 2);
  CHECK(profile.notes.empty());
}

TEST_CASE("a massif file says when its largest snapshot has no stacks") {
  const std::string largest = massif_snapshot(3, 500);
  CHECK_THAT(parsed(kMassifHead + massif_snapshot(2, 100, kMassifTree) + largest).notes.at(0),
             Contains("of 500 bytes, has no stacks"));
  CHECK(rows_of(parsed(kMassifHead + largest)) == "(no stacks) 500 @3000000\n");
}

TEST_CASE("a massif snapshot that has lost any line of its tree is left out") {
  std::vector<std::string_view> lines = split(kMassifTree, '\n');
  lines.erase(lines.begin() + GENERATE(range(0, 5)));
  const std::string damaged =
      massif_snapshot(1, 100, join(std::vector<std::string>(lines.begin(), lines.end()), "\n"));
  const std::string whole = massif_snapshot(2, 100, kMassifTree);
  for (const std::string& text : {kMassifHead + damaged + whole, kMassifHead + whole + damaged}) {
    const Profile profile = parsed(text);
    CHECK(rows_of(profile) == rows_of(parsed(kMassifHead + whole)));
    CHECK(!profile.notes.empty());
  }
}

TEST_CASE("heaptrack's allocations have times, and its peak is exact") {
  const Profile profile = parsed(
      kHeaptrackHead + "+ 0\nc a\n+ 1\n+ 1\n- 1\n- 0\n+ 0\n+ 0\nc 14\n- 1\nc 1e\n" + kHeaptrackEnd);
  CHECK(stacks(profile) == "main;f 16\nmain;g 512\n");
  CHECK(stacks(profile, "census=20ms") == "main;f 32\nmain;g 256\n");
  CHECK(stacks(profile, "si=alloc_objects") == "main;f 3\nmain;g 2\n");
  CHECK(stacks(profile, "si=alloc_space&time_range=5ms:") == "main;f 32\nmain;g 512\n");
  CHECK(stacks(profile, "si=temporary_objects") == "main;g 1\n");
  CHECK(stacks(profile, "si=leaked_space") == "main;f 32\n");
  CHECK(profile.notes.empty());
}

TEST_CASE("the lines of a command are not taken for heaptrack's records") {
  std::string log = kHeaptrackHead + "+ 0\n" + kHeaptrackEnd;
  log.replace(log.find("./app"), 5, "python -c\nx = 1\na = 2\nI 1000 4000");
  CHECK(stacks(parsed(log, {.strict = true})) == "main;f 16\n");
}

TEST_CASE("a long heaptrack log has a bounded number of censuses, evenly spread") {
  std::string log = kHeaptrackHead;
  for (int tick = 1; tick <= 5000; ++tick) log += fmt::format("+ 0\nc {:x}\n", 10 * tick);
  const std::vector<Census> censuses = parsed(log + kHeaptrackEnd).censuses;
  CHECK((censuses.size() >= 64 && censuses.size() <= 130));
  for (size_t at = 1; at < censuses.size(); ++at) {
    CHECK(censuses[at].time - censuses[at - 1].time <= censuses.back().time / 50);
  }
}

TEST_CASE("a heaptrack log that is cut off, untidy or damaged") {
  const Profile cut = parsed(kHeaptrackHead + "+ 0\n");
  CHECK(cut.notes == std::vector<std::string>{"the file is cut off, so what leaked is not known"});
  CHECK(stacks(cut, "si=leaked_space").empty());
  CHECK_THAT(parsed(kHeaptrackHead + "+ 0\n- 1\n+ 7\n" + kHeaptrackEnd).notes.at(0),
             Contains("skipped 2 of 20 lines, the first at line 16"));
  CHECK_THAT(refusal(kHeaptrackHead + "t 9 0\n"), Contains("line 15: expected an earlier frame"));
  CHECK_THAT(refusal(kHeaptrackHead + "# strings: 5\n"), Contains("should have 5 strings"));
  CHECK_THAT(refusal("v 10400 3\nx 4 /app\n"), Contains("heaptrack --interpret"));
  CHECK_THAT(refusal("v 20000 4\nX a\n"), Contains("version 4"));
}

}  // namespace profscope
