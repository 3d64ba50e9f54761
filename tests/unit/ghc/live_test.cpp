#include <filesystem>
#include <fstream>
#include <random>

#include "profile/formats/ghc/stream.h"
#include "server/live/growing_file.h"
#include "server/load/census_series.h"
#include "tests/unit/ghc/logs.h"

namespace profscope {
namespace {

// Each round has a census, a thread, a span and names of its own. The thread moves from one
// capability to the other, whose block comes first.
std::string log_of_rounds(int rounds) {
  std::string script = "0 migrate 1 1\ncapability 1\n0 migrate 1 0\n";
  for (int round = 1; round <= rounds; ++round) {
    script += fmt::format(
        "capability 1\n{0}500000 run {0}\n{0}600000 message STOP job {0}\n{0}700000 stop {0} 5\n"
        "capability 0\n{0}100000 run {0}\n{0}200000 message START job {0}\n{0}300000 stop {0} 7\n"
        "global\n{0}000000 census\n{0}000001 band 0 {0} band {0}\n{0}000002 census_end\n",
        round);
  }
  return eventlog(script);
}

std::string hp_of_rounds(int rounds) {
  std::string text;
  for (int round = 1; round <= rounds; ++round) {
    text += fmt::format("BEGIN_SAMPLE {0}\n({0})f{0}/main\t{0}\nEND_SAMPLE {0}\n", round);
  }
  return hp_file(text);
}

std::string everything_in(const Profile& profile) {
  return series_of(profile) + intervals_of(profile) + markers_of(profile);
}

// Feeds pieces of up to `longest` bytes, and takes a snapshot after each as -follow would.
Profile followed(std::string_view bytes, size_t longest, WindowSize window_size = {}) {
  std::mt19937 random(1);
  const std::unique_ptr<GhcStream> stream = make_ghc_stream(bytes, {});
  CensusWindow window(window_size);
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, 1 + random() % longest);
    must(stream->feed(piece));
    stream->slide(window);
    stream->snapshot();
    bytes.remove_prefix(piece.size());
  }
  return stream->snapshot();
}

TEST_CASE("a file that arrives in pieces gives what it gives when read whole") {
  const std::string bytes = GENERATE(hp_of_rounds(20), log_of_rounds(20));
  CHECK(everything_in(followed(bytes, 30)) == everything_in(read_ghc(bytes)));
}

TEST_CASE("a window keeps the last censuses, in tables that stop growing") {
  const std::string bytes = GENERATE(hp_of_rounds(6000), log_of_rounds(3000));
  Profile whole = read_ghc(bytes);
  keep_last_censuses(whole, 3);
  const Profile windowed = followed(bytes, 8000, {.censuses = 3});
  CHECK(windowed.censuses.size() == 3);
  CHECK(everything_in(windowed) == everything_in(whole));
  CHECK(whole.strings.size() > 12'000);
  CHECK(windowed.strings.size() < 4096);
}

TEST_CASE("a window keeps the last seconds of an eventlog with no censuses") {
  std::string script;
  for (int second = 1; second <= 3000; ++second) {
    script += fmt::format(
        "{0}100000000 run {0}\n{0}200000000 marker START job {0}\n"
        "{0}200000500 marker STOP job {0}\n{0}300000000 stop {0} 5\n",
        second);
  }
  const Profile windowed = followed(eventlog(script), 8000, {.seconds = 1});
  CHECK(markers_of(windowed) ==
        "3000200000000 capability 0: START job 3000\n3000200000500 capability 0: STOP job 3000\n");
  CHECK(windowed.strings.size() < 4096);
  CHECK(windowed.tracks.size() < 1000);
  CHECK(followed(eventlog(script), 80'000, {.censuses = 1}).tracks.size() > 3000);
}

TEST_CASE("a snapshot does not change when more arrives") {
  const std::string bytes = hp_of_rounds(2);
  const std::unique_ptr<GhcStream> stream = make_hp_stream({});
  must(stream->feed(bytes.substr(0, bytes.size() - 1)));
  const Profile early = stream->snapshot();
  must(stream->feed("\n"));
  CHECK(series_of(early) == "1,(1)f1/main,1\n");
  CHECK(early.strings.find("f2") == kNone<StringId>);
  CHECK(stream->snapshot().censuses.size() == 2);
}

TEST_CASE("snapshots match their sample types by name") {
  ProfileBuilder series;
  must(add_snapshot(series, measured_in("space", "bytes", from_stacks("a 1")), 0));
  must(add_snapshot(series, measured_in("inuse_space", "bytes", from_stacks("a 5")), 1'000'000));
  CHECK(error_of(add_snapshot(series, from_stacks("a 9"), 2'000'000)) ==
        "it has no space/bytes, as the first snapshot has");
  CHECK(series_of(series.snapshot()) == "0,a,1\n0.001,a,5\n");
}

struct WatchedFile {
  TemporaryFolder folder = must(TemporaryFolder::create());
  std::string path = folder.path() + "/file";
  GrowingFile file{path};

  void write(std::string_view text, std::ios::openmode mode = std::ios::trunc) const {
    std::ofstream(path, mode) << text;
  }
  // With "|" for a break.
  std::string news() {
    const GrowingFile::Piece piece = must(file.read());
    return (piece.follows_break ? "|" : "") + std::string(piece.bytes);
  }
};

TEST_CASE_METHOD(WatchedFile, "only a file's new bytes are read") {
  CHECK(news().empty());
  write("one");
  CHECK(news() == "|one");
  CHECK(news().empty());
  write("two", std::ios::app);
  CHECK(news() == "two");
}

TEST_CASE_METHOD(WatchedFile, "a rewritten file is read again, whatever its size") {
  const std::string same(5000, '.');
  for (const std::string& content :
       {same + "a", same + "b", same + "c longer", "d" + same + "long", std::string("short")}) {
    write(content);
    CHECK(news() == "|" + content);
  }
  must(write_file_atomically(path, "short, replaced"));
  CHECK(news() == "|short, replaced");
}

TEST_CASE_METHOD(WatchedFile, "a file that is emptied under its writer goes on after the hole") {
  std::ofstream writer(path);
  writer << "one" << std::flush;
  CHECK(news() == "|one");
  std::filesystem::resize_file(path, 0);
  CHECK(news().empty());
  writer << "two" << std::flush;
  CHECK(news() == "two");
  writer << "three" << std::flush;
  CHECK(news() == "three");
}

}  // namespace
}  // namespace profscope
