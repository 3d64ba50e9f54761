#include <string>

#include "tests/unit/formats/reading.h"

namespace profscope {

using Catch::Contains;

TEST_CASE("perf samples have a type for each event, labels and times") {
  const Profile profile = parsed(
      "# captured on: today\n"
      "Web Content 2  977/981 [003] 7628.000002:     250000 cpu-clock:u: \n"
      "\t  4005b1 parse(char const*)+0x1f (/opt/my app (deleted))\n"
      "\t  4006b1 [unknown] (/usr/lib/libc.so.6)\n"
      "\n"
      "dd  5/5 [000] 7628.000001500:  7 page-faults: \n"
      "\tffffffff8104f45a fault ([kernel.kallsyms])\n"
      "\n");
  CHECK(types_of(profile) == "samples/count cpu-clock:u/nanoseconds page-faults/count");
  CHECK(profile.default_sample_type == "cpu-clock:u");
  CHECK(rows_of(profile) ==
        "[libc.so.6];parse(char const*) 1 250000 0 comm=Web Content 2 cpu=3 pid=977 tid=981 @500\n"
        "fault 1 0 7 comm=dd cpu=0 pid=5 tid=5 @0\n");
  CHECK(profile.duration_nanos == 500);
  CHECK(profile.notes.empty());
}

TEST_CASE("a perf header may lack any field") {
  const auto [header, row] = GENERATE(table<std::string, std::string>({
      {"app 15294 cpu-clock: ", "f 1 1 comm=app tid=15294"},
      {"pool 2 15294 cycles: ", "f 1 1 comm=pool 2 tid=15294"},
      {"app 15294     250000 cycles: ", "f 1 250000 comm=app tid=15294"},
      {"app 7/8 K      1.5: cycles: ", "f 1 1 comm=app pid=7 tid=8 @0"},
      {"app 15294 ", "f 1 comm=app tid=15294"},
      {"15294 1.5: ", "f 1 tid=15294 @0"},
      {"app cycles: ", "f 1 1 comm=app"},
      {":-1 -1 [002] 1.5: cycles: ", "f 1 1 comm=:-1 cpu=2 tid=-1 @0"},
      {"kworker/0:1 9 1.5: sched:sched_switch: prev_comm=a ==> next_pid=0",
       "f 1 1 comm=kworker/0:1 tid=9 @0"},
  }));
  CHECK(rows_of(parsed(header + "\n\t 4005b1 f (/bin/app)\n\n")) == row + "\n");
}

TEST_CASE("without call graphs each perf line is a sample") {
  CHECK(rows_of(
            parsed("       dd 39 1.000001:    5 cycles:   7fa68b1f2d84 start+0x4 (/lib/ld.so)\n"
                   "       dd 39 1.000002: PERF_RECORD_EXIT(39:39):(1:1)\n"
                   "       dd 39 1.000002: PERF_RECORD_COMM: dd:39/39\n"
                   "       dd 39 1.000003:    6 cycles:   ffff9b201293 [unknown] ([unknown])\n")) ==
        "start 1 5 comm=dd tid=39 @0\n[unknown] 1 6 comm=dd tid=39 @2000\n");
}

TEST_CASE("inlined perf frames join their caller's location") {
  CHECK(rows_of(parsed("a 1 1.0: cycles:\n"
                       "\t 10 mmap (inlined)\n"
                       "\t 20 map_segments (inlined)\n"
                       "\t 20 map_object (/lib/ld.so)\n"
                       "\t 30 LA;::run->LB;::step+0x4 (/tmp/perf-1.map)\n"
                       "\t 40 Ptr::operator->() const::x (/bin/a)\n\n")) ==
        "Ptr::operator->() const::x;LA;::run+LB;::step;map_object+map_segments;mmap 1 1 comm=a "
        "tid=1 @0\n");
}

TEST_CASE("perf's addresses are those of the calls, and the program is the main binary") {
  const Profile profile = parsed(
      "a 1 1.0: cycles:\n\tffffffff81000010 fault ([kernel.kallsyms])\n"
      "\t 20 memcpy (/lib/libc.so.6)\n\t 30 main (/bin/a)\n\n");
  std::string addresses;
  for (const Location& location : profile.locations) {
    addresses += fmt::format("{:x} {}\n", location.address,
                             profile.text(profile.mappings[location.mapping].file));
  }
  CHECK(addresses == "ffffffff81000010 [kernel.kallsyms]\n20 /lib/libc.so.6\n2f /bin/a\n");
  CHECK_THAT(mappings_of(profile), Catch::StartsWith("0-10000000000+0 /bin/a"));
}

TEST_CASE("perf's source lines are kept") {
  CHECK(rows_of(parsed("a 1 1.0: cycles:\n"
                       "\t 20 inner\n  a.c:3 (inlined)\n"
                       "\t 20 outer (/bin/a)\n  a.c:9\n"
                       "\t 30 start (/lib/libc.so)\n  libc.so[30]\n\n")) ==
        "start;outer@a.c:9+inner@a.c:3 1 1 comm=a tid=1 @0\n");
}

TEST_CASE("callers that repeat are read alike, and still count as lines") {
  const std::string sample = "a 1 1.0: cycles:\n\t 10 f (/a)\n\t 20 g (inlined)\n\t 20 h (/a)\n\n";
  CHECK(rows_of(parsed(sample + sample)) ==
        "h+g;f 1 1 comm=a tid=1 @0\nh+g;f 1 1 comm=a tid=1 @0\n");
  const std::string bad = "a 1 2.0: cycles:\n\t 10 f (/a)\n\t 20 h (/a)\n\tnonsense\n\n";
  CHECK_THAT(parsed(sample + sample + bad).notes.at(0), Contains("line 14: expected"));
}

TEST_CASE("perf's decoder errors are skipped with a warning") {
  const std::string sample =
      "shopd 900 [000] 45.000100:  100 instructions:u: \n\t  401000 parse+0x10 (/srv/shopd)\n\n";
  const Profile profile = parsed(
      sample +
      " instruction trace error type 1 time 45.000150000 cpu 0 pid 900 tid 900 ip 0x401000 code 7: "
      "Overflow packet\n" +
      sample);
  const std::string row = "parse 1 100 comm=shopd cpu=0 tid=900 @0\n";
  CHECK(rows_of(profile) == row + row);
  REQUIRE(profile.notes.size() == 1);
  CHECK_THAT(profile.notes[0], Contains("skipped 1 of 5 lines, at line 4"));
}

TEST_CASE("perf frames that lost their indent in a paste are read alike") {
  const auto sample = [](const std::string& indent) {
    return "a 1 1.0: cycles:\n" + indent + "ffffffff81000010 fault ([kernel.kallsyms])\n" + indent +
           "1234 f(int, int) (inlined)\n" + indent + "1234 Ns: g+0x4 (/bin/a)\n" + indent +
           "0 [unknown] ([unknown])\n\n";
  };
  const Profile pasted = parsed(sample(GENERATE("", " ")));
  CHECK(rows_of(pasted) == rows_of(parsed(sample("\t"))));
  CHECK(pasted.notes.empty());
}

TEST_CASE("a thread's name may begin with #") {
  CHECK(rows_of(parsed("# a comment\n#1 worker 7 1.0: cycles:\n\t 10 f (/bin/a)\n\n")) ==
        "f 1 1 comm=#1 worker tid=7 @0\n");
}

TEST_CASE("-F +dsoff gives a perf frame's offset, also without a call graph") {
  const Profile profile =
      parsed(GENERATE("a 1 1.0: cycles:\n\t 55d000001234 f+0x4 (/bin/a+0x1234)\n\n",
                      "a 1 1.0: cycles: 55d000001234 f+0x4 (/bin/a (deleted)+0x1234)\n"));
  CHECK(profile.locations[LocationId{0}].address == 0x1234);
  CHECK_THAT(mappings_of(profile), Catch::StartsWith("0-10000000000+0 /bin/a"));
}

TEST_CASE("a bad perf line is named, and a sample that was cut is left out") {
  const std::string whole = "a 1 1.0: cycles:\n\t 10 f (/bin/a)\n\n";
  const std::string damaged = whole + "a 1 2.0: cycles:\n\tnonsense\n\t 20 g (/bin/a)\n\n";
  CHECK_THAT(error_of(read_profile(damaged, {.strict = true})), Contains("line 5: expected"));
  CHECK_THAT(rows_of(parsed(damaged)), Contains("\ng;[unknown] 1 1"));
  CHECK_THAT(refusal(whole + "one\ntwo\nthree\n"), Contains("line 4: expected"));
  const std::string cut =
      GENERATE("a 1 2.", "a 1 2.0: cyc", "a 1 2.0: cycles:\n\t 10 f (/bin/a)\n\t 20 ma");
  const Profile profile = parsed(whole + cut);
  CHECK(rows_of(profile) == "f 1 1 comm=a tid=1 @0\n");
  CHECK(profile.notes.size() == 1);
}

}  // namespace profscope
