#include <cstdint>
#include <initializer_list>
#include <string>

#include "tests/unit/formats/reading.h"

namespace profscope {
namespace {

std::string machine_words(std::initializer_list<uint64_t> words, int size = 8, bool big = false) {
  std::string bytes;
  for (const uint64_t word : words) {
    for (int byte = 0; byte < size; ++byte) {
      bytes += static_cast<char>(word >> 8 * (big ? size - 1 - byte : byte));
    }
  }
  return bytes;
}

}  // namespace

using Catch::Contains;

TEST_CASE("a binary CPU profile is read in each word size and byte order") {
  const int size = GENERATE(4, 8);
  const bool big = GENERATE(false, true);
  const Profile profile =
      parsed(machine_words({0, 3, 0, 10, 0, 2, 2, 0x110, 0x121, 3, 3, 0x130, 0x130, 0x141, 0, 1, 0},
                           size, big) +
             "100-200 r-xp 00000000 08:01 77 /bin/app\n");
  CHECK(rows_of(profile) == "0x120;0x110 2 20000\n0x140;0x130 3 30000\n");
  CHECK(mappings_of(profile) == "100-200+0 /bin/app\n");
}

TEST_CASE("the signal handler's frame, which all samples share, is removed") {
  CHECK(rows_of(parsed(machine_words({0, 3, 0, 1, 0, 1, 3, 0x10, 0x99, 0x21, 1, 3, 0x30, 0x99, 0x41,
                                      0, 1, 0}))) == "0x20;0x10 1 1000\n0x40;0x30 1 1000\n");
}

TEST_CASE("a CPU record's depth is not trusted") {
  CHECK_THAT(refusal(machine_words({0, 3, 0, 1, 0, 1, 999, 0x10})),
             Contains("byte 40: the file ends inside a sample"));
  CHECK_THAT(refusal(machine_words({0, 3, 0, 1, 0, 1, UINT64_MAX})), Contains("max_stack_depth"));
}

TEST_CASE("a sampled heap profile is scaled up") {
  const Profile profile = parsed(
      "heap profile: 1: 1024 [3: 3072] @ heap/2048\n"
      "1: 1024 [3: 3072] @ 0x11 0x21\n"
      "#\t0x10\tmain.f+0x10\n");
  CHECK(types_of(profile) ==
        "alloc_objects/count alloc_space/bytes inuse_objects/count inuse_space/bytes");
  // A block as large as the period is caught with probability 1 - 1/e.
  CHECK(rows_of(profile) == "main.f 4 4859 1 1619 bytes=1024\n");
  CHECK_THAT(refusal("heap profile: 1: 8 [1: 8] @ growth\n1: 8 [1: 8] @ 0x1\n1: 8 @\n"),
             Contains("line 3: expected a sample"));
}

TEST_CASE("a memory map keeps executable regions, with the program first") {
  CHECK(mappings_of(parsed("heap profile: 0: 0 [0: 0] @ heapprofile\n"
                           "MAPPED_LIBRARIES:\n"
                           "build=/my build\n"
                           "1000-2000 r-xp 00000000 08:01 5 /lib/libc.so.6\n"
                           "2000-3000 rw-p 00001000 08:01 5 /lib/libc.so.6\n"
                           "5000-6000 r-xp 00001000 08:01 6 $build/app (deleted)\n"
                           "6000-7000 r-xp 00002000 08:01 6 $build/app (deleted)\n"
                           "I0101 log.cc:42] 0x8000-0x9000: /lib/b.so (@ff00) abc123\n")) ==
        "5000-7000+1000 /my build/app\n1000-2000+0 /lib/libc.so.6\n8000-9000+ff00 /lib/b.so "
        "abc123\n");
}

TEST_CASE("contention is scaled by the period, and from cycles to time") {
  CHECK(rows_of(parsed("--- mutex:\ncycles/second=2000000000\nsampling period=10\n"
                       "500 3 @ 0x11 0x21\n")) == "0x20;0x10 30 2500\n");
}

TEST_CASE("counted stacks and thread dumps") {
  CHECK(rows_of(parsed("goroutine profile: total 7\n7 @ 0x11 0x21\n")) == "0x20;0x10 7\n");
  CHECK(rows_of(parsed("--- threadz 1 ---\n"
                       "--- Thread 7f (name: a/1) stack: ---\n  PC: 0x10: f\n  0x21: main\n"
                       "--- Thread 7e (name: a/2) stack: ---\n  [same as previous thread]\n")) ==
        "0x20;0x10 2\n");
}

TEST_CASE("Java profiles carry their own symbols") {
  const std::string symbols = " 0x1 A.run (A.java:12)\n 0x2 wait (/lib/libjvm.so)\n 0x3 GC\n";
  const Profile contention = parsed(
      "--- contentionz 1 ---\nformat = java\nresolution = microseconds\nsampling period = 100\n"
      " 14 1 @ 0x2 0x1\n" +
      symbols);
  CHECK(types_of(contention) == "contentions/count delay/microseconds");
  CHECK(rows_of(contention) == "A.run@A.java:12;wait@libjvm.so:0 100 1400\n");
  CHECK(rows_of(parsed(machine_words({0, 3, 1, 10, 0, 2, 1, 3, 0, 1, 0}) + symbols)) ==
        "GC 2 20000\n");
}

TEST_CASE("the counts of a damaged jemalloc stack go to no other stack") {
  const std::string start = GENERATE("@ 0x2?\n", "0x20\n", "");
  const Profile profile = parsed("heap_v2/1\n@ 0x10\n  t*: 1: 64 [0: 0]\n" + start +
                                 "  t*: 1: 32 [0: 0]\n  t1: 1: 32 [0: 0]\n"
                                 "@ 0x30\n  t*: 1: 128 [0: 0]\n");
  CHECK(rows_of(profile) == "0x10 1 64 bytes=64\n0x30 1 128 bytes=128\n");
  CHECK_THAT(profile.notes.at(0), Catch::Contains("the first at line 4"));
}

TEST_CASE("two jemalloc dumps in one file are not added up") {
  const std::string dump = "heap_v2/1\n@ 0x10\n  t*: 1: 64 [0: 0]\n";
  CHECK_THAT(refusal(dump + dump), Catch::Contains("line 4: a second dump"));
}

TEST_CASE("a jemalloc stack's unsampled total is shared among its threads") {
  const Profile profile = parsed(
      "heap_v2/1024\n  t*: 4: 4096 [0: 0]\n  t1: 1: 1024 [0: 0] io worker\n"
      "@ 0x10 0x21\n  t*: 4: 4096 [0: 0]\n  t1: 1: 1024 [0: 0]\n  t2: 2: 2048 [0: 0]\n");
  CHECK(types_of(profile) == "inuse_objects/count inuse_space/bytes");
  // 4096 / (1 - 1/e) is 6480. The last row is what no listed thread accounts for.
  CHECK(rows_of(profile) ==
        "0x20;0x10 1 1620 bytes=1024 thread=1 thread_name=io worker\n"
        "0x20;0x10 3 3240 bytes=1024 thread=2\n"
        "0x20;0x10 2 1620 bytes=1024\n");
}

}  // namespace profscope
